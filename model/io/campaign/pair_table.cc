#include "model/io/campaign/pair_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/figures.h"
#include "base/named.h"
#include "model/geometry/rigid_groups.h"
#include "model/io/campaign/mjcf_robot.h"
#include "model/io/campaign/pair_csv.h"
#include "model/io/memory_estimate.h"

namespace nearmiss {
namespace {

std::vector<int> MatchBodies(const std::string& pattern, const Setting& where, const Cell& cell) {
  std::vector<int> matches = IndicesMatching(cell.bodies, pattern);
  if (matches.empty()) {
    where.Fail(fmt::format("names \"{}\", which matches no body; {}", pattern,
                           Suggest(pattern, cell.bodies)));
  }
  return matches;
}

void AllowAncestors(const Cell& cell, Reasons& allowed) {
  std::vector<int> body_of(cell.links.size(), kNone);
  for (int body = 0; body < std::ssize(cell.bodies); ++body) body_of[cell.bodies[body].link] = body;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    int link = cell.links[cell.bodies[body].link].parent;
    while (link != kNone && body_of[link] == kNone) link = cell.links[link].parent;
    if (link != kNone)
      allowed.emplace(Ordered(body, body_of[link]),
                      PairReason{PairSource::kTree, "parent and child"});
  }
}

/// A body has one list of shapes for all its pairs, so ours would check more than the real one.
void DoubtPartlySkipped(const std::set<BodyPair>& partly, const Cell& cell, Stake stake,
                        Inputs& inputs) {
  std::vector<std::string> pairs;
  for (const Pair& pair : cell.pairs) {
    if (pair.excluded || !partly.contains({pair.a, pair.b})) continue;
    pairs.push_back(ToTomlList({cell.bodies[pair.a].name, cell.bodies[pair.b].name}));
  }
  if (pairs.empty()) return;
  inputs.Assume(
      Open("partly-skipped", {},
           fmt::format(
               "In {} of the pairs, the real checker skips shapes that joined a body from a link "
               "without truth, or some of a body's geoms, and nearmiss credits it with them.",
               pairs.size()),
           "Give those links true geometry, or those geoms one contype and conaffinity. Or exclude "
           "the pairs; the oracle will check that.",
           fmt::format("[[pairs.also]]\nexclude = [{}]", fmt::join(pairs, ", ")), stake));
}

/// Growing every sphere of a body is the same as widening the margins of its pairs.
void AddBuffers(const std::vector<RobotExtras>& robots, Cell& cell) {
  std::vector<Buffers> buffers(cell.bodies.size());
  for (const RobotExtras& robot : robots) {
    for (const auto& [body, effects] : robot.model.bodies) buffers[body] = effects.buffers;
  }
  for (Pair& pair : cell.pairs) {
    const Body& a = cell.bodies[pair.a];
    const Body& b = cell.bodies[pair.b];
    if (a.robot != b.robot) {
      pair.margin += buffers[pair.a].world + buffers[pair.b].world;
    } else if (a.kind == BodyKind::kLink && b.kind == BodyKind::kLink) {
      pair.margin += buffers[pair.a].self + buffers[pair.b].self;
    }
  }
}

std::vector<double> ReadBodyMargins(const Setting& checker, const CellDraft& draft) {
  const Cell& cell = draft.cell;
  std::vector<std::optional<double>> own(cell.bodies.size());
  for (const Setting& entry : checker.EntriesOf("body_margins")) {
    for (const int body : MatchBodies(entry.key(), entry, cell)) {
      // TOML tables have no order, so the wider of two matching patterns holds.
      own[body] = std::max(own[body].value_or(0), entry.Length());
    }
  }
  return Transformed(own, [&](const auto& margin) { return margin.value_or(draft.margin); });
}

/// A rule for no pair hides nothing, unless it asks more of one that is only assumed to be allowed.
void ReportIdleRule(const Setting& rule, const std::set<BodyPair>& matches,
                    const CellDraft& draft) {
  const std::optional<Setting> clearance = rule.Find("clearance");
  std::vector<std::string> assumed;
  for (const auto& [a, b] : matches) {
    if (draft.notes.assumed_allowed.contains({a, b}))
      assumed.push_back(ToTomlList({draft.cell.bodies[a].name, draft.cell.bodies[b].name}));
  }
  if (assumed.empty() || !clearance || clearance->Length() == 0) {
    return rule.Warn(Checked("unused-key", {},
                             "does nothing: its bodies are allowed to touch, or rigidly joined"));
  }
  rule.Warn(
      Open("idle-rule", {},
           "gives a clearance to bodies that are taken to touch by design, so it was not judged.",
           "Have them checked, or remove the rule.",
           fmt::format("[[pairs.also]]\ncheck = [{}]", fmt::join(assumed, ", "))));
}

void ApplyRule(const Setting& rule, const CellDraft& draft) {
  Cell& cell = draft.cell;
  rule.AllowOnly({"bodies", "margin", "clearance", "deflection", "reason"});
  const auto length = [&](std::string_view key) {
    const std::optional<Setting> value = rule.Find(key);
    return value ? std::optional(value->Length()) : std::nullopt;
  };
  const auto margin = length("margin");
  const auto clearance = length("clearance");
  const auto deflection = length("deflection");
  if (!margin && !clearance && !deflection)
    rule.Fail("sets nothing; add margin, clearance or deflection");
  const std::string reason = rule.Or("reason", "").Text();
  const std::set<BodyPair> matches = MatchPairs(rule.Require("bodies"), cell);
  bool applied = false;
  for (const BodyPair& bodies : matches) {
    Pair* const found = FindPair(cell.pairs, bodies);
    if (found == nullptr) continue;
    Pair& pair = *found;
    applied = true;
    pair.margin = margin.value_or(pair.margin);
    pair.clearance = clearance.value_or(pair.clearance);
    if (deflection) pair.deflection = deflection;
    if (!reason.empty() &&
        ("; " + pair.reason + "; ").find("; " + reason + "; ") == std::string::npos)
      pair.reason += (pair.reason.empty() ? "" : "; ") + reason;
  }
  if (!applied) return ReportIdleRule(rule, matches, draft);
  if (!deflection) return;
  const std::vector<Setting> sides = rule.Require("bodies").Items(2);
  rule.inputs().Assume(
      Declared("pair-deflection", {sides[0].Text(), sides[1].Text()},
               fmt::format("{} and {} deflect by at most {} against each other{}{}",
                           sides[0].Text(), sides[1].Text(), FormatLength(*deflection),
                           reason.empty() ? "." : ": ", reason)));
}

/// Lays the campaign's lists over what the robots' files say. An allowance that it does not repeat
/// stays an assumption; `check` takes back any allowance, and an SRDF's enabling an assumed one.
void ApplyLists(const Setting& table, const CellDraft& draft, PairFilter& filter) {
  const Cell& cell = draft.cell;
  CellNotes& notes = draft.notes;
  for (const auto& entry : filter.allowed) notes.assumed_allowed.insert(entry.first);
  const auto check = [&](const BodyPair& pair) {
    if (notes.assumed_allowed.erase(pair) > 0) notes.enabled.insert(pair);
    filter.allowed.erase(pair);
  };
  std::ranges::for_each(filter.enabled, check);
  for (const std::string key : {"allow", "exclude", "check"}) {
    for (const Setting& entry : table.ItemsOf(key)) {
      if (entry.IsTable()) entry.AllowOnly({"bodies", "reason", "phase"});
      const Setting patterns = PatternsOf(entry);
      const std::string reason = ReasonOf(entry);
      const std::set<BodyPair> pairs = MatchPairs(patterns, cell);
      const std::vector<std::string> about = {patterns.Items(2)[0].Text(),
                                              patterns.Items(2)[1].Text()};
      if (pairs.empty()) {
        table.inputs().Assume(Checked("unused-key", about,
                                      fmt::format("pairs.{} names {}, which are rigidly joined.",
                                                  key, fmt::join(about, " and "))));
      } else if (key == "allow") {
        table.inputs().Assume(Declared("allowed-pair", about,
                                       fmt::format("{} may touch{}{}", fmt::join(about, " and "),
                                                   reason.empty() ? "." : ": ", reason)));
      }
      for (const BodyPair& pair : pairs) {
        if (key == "check") {
          check(pair);
          notes.checked.insert(pair);
          continue;
        }
        Reasons& list = key == "allow" ? filter.allowed : filter.excluded;
        const auto listed = list.emplace(pair, PairReason{PairSource::kCampaign, "pairs." + key});
        if (!reason.empty()) listed.first->second.reason = reason;
        if (key == "allow") notes.assumed_allowed.erase(pair);
      }
    }
  }
}

}  // namespace

Setting PatternsOf(const Setting& entry) {
  return entry.IsTable() ? entry.Require("bodies") : entry;
}

std::string ReasonOf(const Setting& entry) {
  const std::optional<Setting> reason = entry.IsTable() ? entry.Find("reason") : std::nullopt;
  return reason ? reason->Text() : "";
}

std::set<BodyPair> MatchPairs(const Setting& patterns, const Cell& cell) {
  const std::vector<Setting> sides = patterns.Items(2);
  const std::vector<int> firsts = MatchBodies(sides[0].Text(), sides[0], cell);
  const std::vector<int> seconds = MatchBodies(sides[1].Text(), sides[1], cell);
  if (firsts.size() == 1 && firsts == seconds) patterns.Expected("two different bodies");
  // Two patterns can match millions of rigidly joined bodies in a large scene.
  const std::vector<int> groups = FindRigidGroups(cell);
  std::map<int, std::vector<int>> firsts_by_group;
  for (const int a : firsts) firsts_by_group[groups[a]].push_back(a);
  std::set<BodyPair> matches;
  for (const int b : seconds) {
    for (const auto& [group, bodies] : firsts_by_group) {
      if (group == groups[b]) continue;
      for (const int a : bodies) matches.insert(Ordered(a, b));
    }
  }
  return matches;
}

void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, CellDraft& draft) {
  Cell& cell = draft.cell;
  const Setting table = top.Section("pairs");
  // `table` is gone by now. It is named for the message about a misspelt key.
  table.AllowOnly({"allow", "exclude", "check", "rule", "table", kAssumedStatus, kSkippedStatus});
  PairFilter filter;
  const auto& [allowed, excluded, enabled, partly] = filter;
  AllowAncestors(cell, filter.allowed);
  for (int robot = 0; robot < std::ssize(robots); ++robot)
    AddRobotFilter(robots[robot], robot, cell, filter);
  AddMjcfFilters(robots, cell, filter);
  ApplyLists(table, draft, filter);

  if (MemoryEstimate* memory = top.inputs().memory) memory->SetAllowedPairs(allowed.size());
  const std::vector<double> margins = ReadBodyMargins(top.Section("checker"), draft);
  const std::vector<int> groups = FindRigidGroups(cell);
  for (int a = 0; a < std::ssize(groups); ++a) {
    for (int b = a + 1; b < std::ssize(groups); ++b) {
      if (groups[a] == groups[b]) continue;
      if (const auto found = allowed.find({a, b}); found != allowed.end()) {
        cell.allowed.push_back({a, b, found->second.reason});
        draft.notes.pair_sources[{a, b}] = found->second.source;
        continue;
      }
      Pair& pair =
          cell.pairs.emplace_back(Pair{a, b, excluded.contains({a, b}),
                                       std::max(margins[a], margins[b]), draft.oracle.clearance});
      if (!pair.excluded) continue;
      pair.reason = excluded.at({a, b}).reason;
      draft.notes.pair_sources[{a, b}] = excluded.at({a, b}).source;
    }
  }
  for (const Setting& rule : table.ItemsOf("rule")) ApplyRule(rule, draft);
  // The user's own checker has its buffers in its answers already, and skips what it skips.
  // Only a proof takes its shapes from the model.
  if (draft.is_users_checker) {
    DoubtPartlySkipped(partly, cell, Stake::kProof, top.inputs());
    return;
  }
  AddBuffers(robots, cell);
  DoubtPartlySkipped(partly, cell, Stake::kRunAndProof, top.inputs());
}

}  // namespace nearmiss
