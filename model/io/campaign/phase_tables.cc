#include "model/io/campaign/phase_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/suggest.h"
#include "model/io/memory_estimate.h"
#include "model/io/setting.h"

namespace nearmiss {

namespace {

/// The `[[list]]` table with this name.
Node& NamedTable(Node& document, const std::vector<const char*>& lists, const std::string& name,
                 const Setting& where) {
  std::vector<std::string> known;
  for (const char* list : lists) {
    if (document.Find(list) == nullptr) continue;
    for (Node& table : document.Find(list)->children) {
      if (known.emplace_back(TextIn(table.Find("name"))) == name) return table;
    }
  }
  where.Fail(
      fmt::format("names \"{}\", which is no {}; {}", name, lists.front(), Suggest(name, known)));
}

/// Takes an obstacle or a payload out, with every entry that names it in full.
void LeaveOut(const Setting& item, Node& document) {
  const std::string name = item.Text();
  const Node* table = &NamedTable(document, {"payload", "obstacle"}, name, item);
  for (Node& list : document.children)
    list.children.remove_if([&](const Node& other) { return &other == table; });
  const auto names_it = [&](Node& entry) {
    const Node* bodies = entry.kind == Node::Kind::kTable ? entry.Find("bodies") : &entry;
    return bodies != nullptr && std::ranges::any_of(bodies->children, [&](const Node& body) {
             return TextIn(&body) == name;
           });
  };
  for (Node& list : document.FindOrAdd("pairs").children) list.children.remove_if(names_it);
  if (Node* margins = document.FindOrAdd("checker").Find("body_margins")) margins->Remove(name);
}

void ChangeGrasp(const Setting& entry, Node& grasp, Node& document) {
  Node& payload = NamedTable(document, {"payload"}, entry.key(), entry);
  entry.AllowOnly({"by", "xyz", "rpy", "second_grasp"});
  static_cast<void>(entry.Require("by"));
  for (const char* key : {"free", "xyz", "rpy", "second_grasp"}) payload.Remove(key);
  for (const Node& value : grasp.children)
    payload.Set(value.key == "by" ? "grasped_by" : value.key, value);
}

void ChangeLimits(const Setting& entry, const Node& limits, Node& document) {
  const std::size_t slash = entry.key().find('/');
  if (slash == std::string::npos) entry.Fail("is no joint's full name; write \"ROBOT/JOINT\"");
  Node& robot = NamedTable(document, {"robot"}, entry.key().substr(0, slash), entry);
  robot.FindOrAdd("limits").Set(entry.key().substr(slash + 1), limits);
  if (Node* locked = robot.Find("locked")) locked->Remove(entry.key().substr(slash + 1));
}

void ApplyPhase(Node& phase, const Setting& table, Node& document) {
  table.AllowOnly(
      {"name", "grasp", "without", "allow", "rule", "limits", "margin", "clearance", "set"});
  for (const Setting& entry : table.EntriesOf("grasp"))
    ChangeGrasp(entry, *phase.Find("grasp")->Find(entry.key()), document);
  for (const Setting& item : table.ItemsOf("without")) LeaveOut(item, document);
  for (const Setting& entry : table.EntriesOf("limits"))
    ChangeLimits(entry, *phase.Find("limits")->Find(entry.key()), document);
  for (const char* key : {"allow", "rule"}) {
    if (table.ItemsOf(key).empty()) continue;
    std::list<Node>& list = document.FindOrAdd("pairs").FindOrAdd(key, Node::Kind::kArray).children;
    list.insert(list.end(), phase.Find(key)->children.begin(), phase.Find(key)->children.end());
  }
  for (const auto& [section, key] : {std::pair("checker", "margin"), {"oracle", "clearance"}}) {
    if (const Node* value = phase.Find(key)) document.FindOrAdd(section).Set(key, *value);
  }
  for (const Setting& assignment : table.ItemsOf("set")) Override(document, assignment.Text());
}

/// A measurement is of one cell, so it cannot be held against each phase's.
void TieMeasurements(const std::string& first_phase, Node& document, Inputs& inputs) {
  for (const Setting& table : Setting(document, "", inputs).ItemsOf("measurement")) {
    if (table.Find("phase")) continue;
    (void)table.Or("phase", first_phase);
    table.Assume(
        Declared("first-phase", {},
                 fmt::format("names no `phase`, so it is judged in the first, {}", first_phase)));
  }
}

std::size_t CountValues(const Node& node) {
  std::size_t count = 1;
  for (const Node& child : node.children) count += CountValues(child);
  return count;
}

/// Takes the array of named tables under `key` out of the document.
std::list<Node> TakeNamedTables(Node& document, const char* key, Inputs& inputs) {
  std::set<std::string> names;
  for (const Setting& table : Setting(document, "", inputs).ItemsOf(key)) {
    const Setting name = table.Require("name");
    // They name groups of the log, and files.
    if (name.Name().starts_with('.')) name.Expected("a name that does not start with a dot");
    if (!names.insert(name.Name()).second)
      name.Expected(fmt::format("a name that no other {} has", key));
  }
  std::list<Node> tables = names.empty() ? std::list<Node>() : document.Find(key)->children;
  document.Remove(key);
  return tables;
}

}  // namespace

std::vector<std::string> PhasesOf(const std::vector<PartDocument>& parts) {
  std::vector<std::string> phases;
  for (const PartDocument& part : parts) {
    if (!part.phase.empty() && (phases.empty() || phases.back() != part.phase))
      phases.push_back(part.phase);
  }
  return phases;
}

std::vector<PartDocument> SplitIntoParts(Node document, Inputs& inputs) {
  Node* checker = document.Find("checker");
  std::list<Node> checkers = {
      checker != nullptr ? *checker : Node{.place = document.place, .folder = document.folder}};
  if (checker != nullptr && checker->kind == Node::Kind::kArray && !checker->children.empty()) {
    checkers = checker->children.size() == 1 ? checker->children
                                             : TakeNamedTables(document, "checker", inputs);
  }
  std::list<Node> phases = TakeNamedTables(document, "phase", inputs);
  if (inputs.memory != nullptr) {
    inputs.memory->SetParts(phases.size(), checkers.size(), CountValues(document));
  }
  if (phases.size() > 1) TieMeasurements(TextIn(phases.front().Find("name")), document, inputs);
  std::vector<PartDocument> parts;
  auto phase = phases.begin();
  do {
    for (const Node& table : checkers) {
      PartDocument& part = parts.emplace_back(PartDocument{"", document});
      part.document.Set("checker", table);
      if (!phases.empty()) {
        part.phase = TextIn(phase->Find("name"));
        ApplyPhase(*phase, Setting(*phase, "phase." + part.phase, inputs), part.document);
      }
    }
  } while (!phases.empty() && ++phase != phases.end());
  return parts;
}

void SelectWaivers(std::vector<PartDocument>& parts, Inputs& inputs) {
  std::vector<std::string> phases;
  std::vector<std::string> checkers;
  for (PartDocument& part : parts) {
    const std::optional<Setting> name =
        Setting(part.document, "", inputs).Section("checker").Find("name");
    phases.push_back(part.phase);
    checkers.push_back(name ? name->Text() : "");
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Node* acceptance = parts[i].document.Find("acceptance");
    Node* waivers = acceptance != nullptr ? acceptance->Find("waiver") : nullptr;
    if (waivers == nullptr || waivers->kind != Node::Kind::kArray) continue;
    const auto fits = [&](Node& waiver, const std::string& key,
                          const std::vector<std::string>& names) {
      const std::optional<Setting> scope = Setting(waiver, "acceptance.waiver", inputs).Find(key);
      if (!scope) return true;
      bool is_named = false;
      for (const Setting& name : scope->OneOrMany()) {
        if (std::ranges::count(names, name.Name()) == 0)
          name.Fail(fmt::format("names \"{}\", which is no {} of the campaign; {}", name.Name(),
                                key, Suggest(name.Name(), names)));
        is_named = is_named || name.Name() == names[i];
      }
      waiver.Remove(key);
      return is_named;
    };
    waivers->children.remove_if([&](Node& waiver) {
      const bool fits_phase = fits(waiver, "phase", phases);
      return !fits(waiver, "checker", checkers) || !fits_phase;
    });
  }
}

}  // namespace nearmiss
