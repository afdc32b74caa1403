#include "model/io/campaign/phase_members.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/settings/motion_settings.h"

namespace nearmiss {
namespace {

void SetFlag(Node& table, const char* key, bool value) {
  table.Remove(key);
  table.children.push_back({Node::Kind::kScalar, value, key, {}, table.place, table.folder});
}

}  // namespace

PhaseMembers::PhaseMembers(std::vector<PartDocument>& parts, Inputs& inputs)
    : inputs_(inputs), phases_(PhasesOf(parts)) {
  for (PartDocument& part : parts) {
    if (part.document.Find("scenario") == nullptr) continue;
    for (Node& scenario : part.document.Find("scenario")->children) {
      has_scenario_ = true;
      const auto kind = std::ranges::find(kScenarioKindNames, TextIn(scenario.Find("kind")));
      has_monitored_scenario_ |=
          IsMonitored(static_cast<ScenarioKind>(kind - kScenarioKindNames.begin()));
    }
  }
}

Node* PhaseMembers::Find(const std::vector<const char*>& path) const {
  Node* node = &part_->document;
  for (const char* key : path) {
    if (node != nullptr && key != nullptr) node = node->Find(key);
  }
  return node;
}

void PhaseMembers::Remove(const std::vector<const char*>& path,
                          const std::vector<std::string>& keys) {
  if (Node* table = Find(path)) {
    for (const std::string& key : keys) table->Remove(key);
  }
}

std::vector<std::string> PhaseMembers::NamedPhases(const Setting& table) const {
  std::vector<std::string> names;
  const std::optional<Setting> key = table.Find("phase");
  if (!key) return names;
  if (phases_.empty()) key->Fail("names a phase, and there is none; add a [[phase]] table");
  for (const Setting& name : key->OneOrMany()) names.push_back(name.Choice(phases_));
  if (names.empty()) key->Expected("at least one phase");
  return names;
}

/// Those that name a `[[phase]]`. Any other name is a label.
std::vector<Node*> PhaseMembers::PhaseEvents(Node& table) const {
  std::vector<Node*> events;
  if (table.Find("events") == nullptr) return events;
  for (Node& event : table.Find("events")->children) {
    if (std::ranges::count(phases_, TextIn(event.Find("phase"))) > 0) events.push_back(&event);
  }
  return events;
}

PhaseMembers::Claim PhaseMembers::ClaimOf(Node& node, const Setting& table) const {
  const std::vector<std::string> named = NamedPhases(table);
  if (std::ranges::count(named, part_->phase) > 0) return Claim::kNamed;
  for (Node* event : PhaseEvents(node)) {
    if (TextIn(event->Find("phase")) == part_->phase) return Claim::kEntered;
  }
  return named.empty() ? Claim::kUnnamed : Claim::kOtherPhase;
}

bool PhaseMembers::ExpectsScenario() const {
  const std::vector<Setting> tables = Setting(part_->document, "", inputs_).ItemsOf("scenario");
  if (tables.empty()) return false;
  auto node = Find({"scenario"})->children.begin();
  return std::ranges::any_of(
      tables, [&](const Setting& table) { return ClaimOf(*node++, table) != Claim::kOtherPhase; });
}

/// Writes into the scenario which stretches of its motion are in this phase.
void PhaseMembers::MarkStretches(Node& scenario, const Setting& table) const {
  const std::vector<Node*> events = PhaseEvents(scenario);
  if (events.empty() || phases_.size() == 1) return;
  const std::vector<std::string> named = NamedPhases(table);
  // Before a phase begins, the motion is in another.
  SetFlag(scenario, "judged",
          named.empty() ? TextIn(events.front()->Find("phase")) != part_->phase
                        : std::ranges::count(named, part_->phase) > 0);
  for (Node* event : events)
    SetFlag(*event, "judged", TextIn(event->Find("phase")) == part_->phase);
}

void PhaseMembers::ReadEach(const char* section, const char* key, Misfit misfit, const Read& read) {
  Filter(section, key, misfit, [&](Node& node, const Setting& table, std::size_t /*position*/) {
    node.Remove("phase");
    read(table);
    return true;
  });
}

void PhaseMembers::ReadScenarios(const ReadScenario& read) {
  Filter(nullptr, "scenario", Misfit::kIsLeftOut,
         [&](Node& node, const Setting& table, std::size_t position) {
           (void)table.Or("name", fmt::format("scenario{}", position + 1));
           MarkStretches(node, table);
           node.Remove("phase");
           return read(table);
         });
}

/// Some phase must judge the table's start, and each phase that its events enter must have it.
void PhaseMembers::Expect(const std::string& origin, const char* key, Node& node) {
  unread_.try_emplace(
      origin,
      InputError(
          node.place,
          fmt::format(
              "this {} starts in no phase that has it and that it fits; name one with `phase`",
              key)));
  unread_[origin + " in " + part_->phase].reset();
  for (Node* event : PhaseEvents(node)) {
    const std::string phase = TextIn(event->Find("phase"));
    unread_.try_emplace(
        fmt::format("{} in {}", origin, phase),
        InputError(event->place, fmt::format("this event enters phase {}, which does not have its "
                                             "scenario; give the scenario to both phases",
                                             phase)));
  }
}

void PhaseMembers::Filter(const char* section, const char* key, Misfit misfit,
                          const ReadItem& read) {
  Node* list = Find({section, key});
  if (list == nullptr) return;
  const Setting top(part_->document, "", inputs_);
  const std::vector<Setting> tables =
      (section != nullptr ? top.Require(section) : top).ItemsOf(key);
  auto node = list->children.begin();
  for (std::size_t position = 0; position < tables.size(); ++position) {
    const Setting& table = tables[position];
    const Claim claim = ClaimOf(*node, table);
    const std::string origin = table.place().Say(fmt::format("{} {}", key, position));
    if (phases_.size() > 1) Expect(origin, key, *node);
    const bool belongs = claim != Claim::kOtherPhase && TryRead(key, *node, claim, misfit, [&] {
                           if (read(*node, table, position)) unread_[origin].reset();
                         });
    node = belongs ? std::next(node) : list->children.erase(node);
  }
  if (!tables.empty() && list->children.empty()) Remove({section}, {key});
}

bool PhaseMembers::TryRead(const char* key, Node& node, Claim claim, Misfit misfit,
                           const std::function<void()>& read) {
  const std::string text = key + ToToml(node);
  const Assumptions before = inputs_.assumptions;
  try {
    read();
    misfits_[text].reset();
    return true;
  } catch (const InputError& error) {
    if (phases_.size() < 2 || claim == Claim::kNamed) throw;
    if (misfit == Misfit::kIsError) {
      throw InputError(
          fmt::format("{}, or tie the {} to other phases with `phase`", error.what(), key));
    }
    misfits_.try_emplace(text, InputError(fmt::format("{} (in phase {}, and it fits no other)",
                                                      error.what(), part_->phase)));
    inputs_.assumptions = before;
    const std::string name = TextIn(node.Find("name"));
    const std::string which = name.empty() ? fmt::format("A {}", key) : "Scenario " + name;
    const std::vector<std::string> about = {name.empty() ? key : name, part_->phase};
    inputs_.Assume(
        claim == Claim::kEntered
            ? Open("phase-event", about,
                   fmt::format("{} enters phase {}, but does not fit it, so that stretch is not "
                               "judged: {}.",
                               which, part_->phase, error.what()),
                   "Give each phase a scenario of its own or, if the event is only a label, give "
                   "it a name that no [[phase]] has.",
                   "", Stake::kRun)
            : Checked("other-phase", about,
                      fmt::format("{} is left out of phase {}, which it does not fit: {}", which,
                                  part_->phase, error.what())));
    return false;
  }
}

void PhaseMembers::Rethrow(const InputError& error) const {
  if (phases_.empty()) throw InputError(error.what());
  throw InputError(fmt::format("{} (in phase {})", error.what(), part_->phase));
}

void PhaseMembers::RequireAllRead() const {
  for (const auto* faults : {&misfits_, &unread_}) {
    for (const auto& [table, error] : *faults) {
      if (error) throw InputError(error->what());
    }
  }
}

}  // namespace nearmiss
