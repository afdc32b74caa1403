#include "model/io/campaign/pair_entries.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/transformed.h"
#include "model/io/campaign/pair_table.h"

namespace nearmiss {
namespace {

void AppendPairEntries(const std::string& key, std::list<Node> entries, Node& pairs) {
  std::list<Node>& list = pairs.FindOrAdd(key, Node::Kind::kArray).children;
  list.splice(list.end(), entries);
}

/// A row with figures is a rule too.
void AddPairRow(const PairRow& row, const Place& place, Node& pairs) {
  const auto value = [&](const char* key, Node::Scalar scalar) {
    return Node{Node::Kind::kScalar, std::move(scalar), key, {}, place};
  };
  const Node bodies{Node::Kind::kArray,
                    {},
                    "bodies",
                    {value("", row.bodies[0]), value("", row.bodies[1])},
                    place};
  Node entry{.children = {bodies}, .place = place};
  if (!row.reason.empty()) entry.children.push_back(value("reason", row.reason));
  if (!row.phase.empty()) entry.children.push_back(value("phase", row.phase));
  if (row.status != "rule") AppendPairEntries(row.status, {entry}, pairs);
  if (row.figures == PairRow().figures) return;
  for (std::size_t i = 0; i < kPairFigures.size(); ++i) {
    if (row.figures[i]) entry.children.push_back(value(kPairFigures[i], *row.figures[i]));
  }
  // The reason is that of the skipping, and would otherwise outlast it.
  if (row.status == kSkippedStatus) entry.Remove("reason");
  AppendPairEntries("rule", {entry}, pairs);
}

PairRow RowOfEntry(const std::string& status, const Setting& entry) {
  const std::vector<Setting> sides = PatternsOf(entry).Items(2);
  PairRow row{{sides[0].Text(), sides[1].Text()}, status, ReasonOf(entry)};
  for (std::size_t i = 0; i < kPairFigures.size() && entry.IsTable(); ++i) {
    if (const auto figure = entry.Find(kPairFigures[i])) row.figures[i] = figure->Length();
  }
  return row;
}

/// The reason of an excluded pair, less those that rules have added to it.
std::string SkipReasonOf(const Pair& pair, const std::vector<PairRow>& rules) {
  std::size_t end = pair.reason.size();
  for (const PairRow& rule : rules) {
    if (!rule.reason.empty()) end = std::min(end, pair.reason.find("; " + rule.reason));
  }
  return pair.reason.substr(0, end);
}

std::vector<PairRow> EntriesAsRows(const Setting& table, const std::string& key) {
  return Transformed(table.ItemsOf(key), [&](const Setting& one) { return RowOfEntry(key, one); });
}

std::set<BodyPair> PairsListedIn(const Setting& table, const char* key, const Cell& cell) {
  std::set<BodyPair> pairs;
  for (const Setting& entry : table.ItemsOf(key)) pairs.merge(MatchPairs(PatternsOf(entry), cell));
  return pairs;
}

using RowSet = std::set<std::tuple<std::array<std::string, 2>, std::string, std::string>>;

/// Leaves in `rows` the rules that `other` begins with too, since their order matters, and the
/// other rows that it has anywhere. Returns the rest.
std::vector<PairRow> KeepCommonRows(std::vector<PairRow>& rows, const std::vector<PairRow>& other) {
  RowSet listed;
  std::vector<PairRow> rules;
  for (const PairRow& row : other) {
    if (row.status == "rule") rules.push_back(row);
    listed.emplace(row.bodies, row.status, row.reason);
  }
  std::vector<PairRow> rest;
  auto next_rule = rules.begin();
  for (PairRow& row : std::exchange(rows, {})) {
    bool is_common = listed.contains({row.bodies, row.status, row.reason});
    if (row.status == "rule") {
      is_common = next_rule != rules.end() && *next_rule == row;
      next_rule = is_common ? next_rule + 1 : rules.end();
    }
    (is_common ? rows : rest).push_back(std::move(row));
  }
  return rest;
}

}  // namespace

void JoinPairLists(Node& document, Inputs& inputs) {
  Node* const pairs = document.Find("pairs");
  if (pairs == nullptr || (pairs->Find("also") == nullptr && pairs->Find("table") == nullptr))
    return;
  const Setting table(*pairs, "pairs", inputs);
  const std::vector<std::string> keys = {"allow", "exclude", "check"};
  // For the errors, if one is no list.
  for (const char* key : {"allow", "exclude", "check", "rule"}) (void)table.ItemsOf(key);
  for (const Setting& more : table.ItemsOf("also")) {
    more.AllowOnly(keys);
    for (const std::string& key : keys) (void)more.ItemsOf(key);
  }
  if (Node* const also = pairs->Find("also")) {
    for (Node& more : also->children) {
      for (Node& list : more.children)
        AppendPairEntries(list.key, std::move(list.children), *pairs);
    }
  }
  if (const std::optional<Setting> files = table.Find("table")) {
    for (const Setting& file : files->OneOrMany()) {
      for (const auto& [row, place] : ReadPairCsv(file)) AddPairRow(row, place, *pairs);
    }
  }
  for (const char* key : {"also", "table"}) pairs->Remove(key);
}

void SelectPairEntries(std::vector<PartDocument>& parts, Inputs& inputs) {
  const std::vector<std::string> phases = PhasesOf(parts);
  for (PartDocument& part : parts) {
    Node* const pairs = part.document.Find("pairs");
    if (pairs == nullptr) continue;
    if (const auto file = Setting(*pairs, "pairs", inputs).Find("table"))
      file->Fail("is the same for all phases; name a row's phase in a column \"phase\"");
    for (Node& list : pairs->children) {
      list.children.remove_if([&](Node& entry) {
        if (entry.Find("phase") == nullptr) return false;
        const Setting phase(*entry.Find("phase"), "the pair's phase", inputs);
        if (phases.empty()) phase.Fail("is given, and there is none; add a [[phase]] table");
        const bool is_of_other = phase.Choice(phases) != part.phase;
        entry.Remove("phase");
        return is_of_other;
      });
    }
  }
}

void CheckDescribedPairs(Node& document, Inputs& inputs, Cell& cell) {
  const Setting table = Setting(document, "", inputs).Section("pairs");
  if (!table.Find(kAssumedStatus) && !table.Find(kSkippedStatus)) return;
  const std::vector<PairRow> rules = EntriesAsRows(table, "rule");
  const auto warn = [&](const Setting& entry, const PairRow& row, const char* truth) {
    inputs.Warn(entry.place(),
                Checked("unused-key", {row.bodies[0], row.bodies[1]},
                        fmt::format("{} and {} have the status {}, which changes nothing, and {}",
                                    row.bodies[0], row.bodies[1], row.status, truth)));
  };
  const std::set<BodyPair> declared = PairsListedIn(table, "allow", cell);
  for (const Setting& entry : table.ItemsOf(kAssumedStatus)) {
    const PairRow row = RowOfEntry(kAssumedStatus, entry);
    for (const BodyPair& bodies : MatchPairs(PatternsOf(entry), cell)) {
      AllowedPair* const pair = FindPair(cell.allowed, bodies);
      if (pair == nullptr) {
        if (FindPair(cell.pairs, bodies) != nullptr)
          warn(entry, row, "they are judged; if they are meant to touch, make it allow");
      } else if (declared.contains(bodies)) {
        warn(entry, row, "another entry allows them, so their contact is not measured");
      } else if (!row.reason.empty()) {
        pair->reason = row.reason;
      }
    }
  }
  for (const Setting& entry : table.ItemsOf(kSkippedStatus)) {
    const PairRow row = RowOfEntry(kSkippedStatus, entry);
    for (const BodyPair& bodies : MatchPairs(PatternsOf(entry), cell)) {
      Pair* const pair = FindPair(cell.pairs, bodies);
      if (pair == nullptr) {
        if (FindPair(cell.allowed, bodies) != nullptr)
          warn(entry, row, "they are allowed, so the oracle skips them too");
      } else if (!pair->excluded) {
        warn(entry, row, "no file excludes them; if the checker skips them, make it exclude");
      } else if (!row.reason.empty()) {
        pair->reason.replace(0, SkipReasonOf(*pair, rules).size(), row.reason);
      }
    }
  }
  for (const char* key : {kAssumedStatus, kSkippedStatus}) document.Find("pairs")->Remove(key);
}

std::vector<PairRow> PairRowsOf(const std::string& resolved_text, const Cell& cell) {
  Node document = ParseToml(resolved_text, "the resolved campaign", {});
  Inputs inputs({});
  const Setting table = Setting(document, "", inputs).Section("pairs");
  std::vector<PairRow> rows;
  for (const char* key : {"allow", "check", "exclude", "rule"})
    std::ranges::move(EntriesAsRows(table, key), std::back_inserter(rows));
  const auto names = [&](const auto& pair) {
    return std::array{cell.bodies[pair.a].name, cell.bodies[pair.b].name};
  };
  const std::set<BodyPair> allowed = PairsListedIn(table, "allow", cell);
  for (const AllowedPair& pair : cell.allowed) {
    if (!allowed.contains({pair.a, pair.b}))
      rows.push_back({names(pair), kAssumedStatus, pair.reason});
  }
  const std::set<BodyPair> excluded = PairsListedIn(table, "exclude", cell);
  const std::vector<PairRow> rules = EntriesAsRows(table, "rule");
  for (const Pair& pair : cell.pairs) {
    if (pair.excluded && !excluded.contains({pair.a, pair.b}))
      rows.push_back({names(pair), kSkippedStatus, SkipReasonOf(pair, rules)});
  }
  return rows;
}

std::vector<PairRow> JoinPairRows(
    const std::vector<std::pair<std::string, std::vector<PairRow>>>& parts) {
  // The checkers of one phase share its entries, but may read the robots' files differently.
  std::vector<std::pair<std::string, std::vector<PairRow>>> phases;
  for (const auto& part : parts) {
    if (phases.empty() || phases.back().first != part.first) phases.push_back(part);
    KeepCommonRows(phases.back().second, part.second);
  }
  std::vector<PairRow> common = phases.front().second;
  for (const auto& phase : phases) KeepCommonRows(common, phase.second);
  std::vector<PairRow> table = common;
  for (auto& [phase, rows] : phases) {
    for (PairRow& row : KeepCommonRows(rows, common))
      table.emplace_back(std::move(row)).phase = phase;
  }
  return table;
}

}  // namespace nearmiss
