#include "model/io/campaign/pair_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/named.h"
#include "base/suggest.h"
#include "base/text.h"
#include "model/io/memory_estimate.h"

namespace nearmiss {
namespace {

using BodyPair = std::pair<int, int>;
struct PairReason {
  PairSource source;
  std::string reason;
};
using Reasons = std::map<BodyPair, PairReason>;

BodyPair Ordered(int a, int b) { return {std::min(a, b), std::max(a, b)}; }

std::vector<int> MatchBodies(const std::string& pattern, const Setting& where, const Cell& cell) {
  std::vector<int> matches;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (MatchesWildcard(pattern, cell.bodies[body].name)) matches.push_back(body);
  }
  if (matches.empty()) {
    where.Fail(fmt::format("names \"{}\", which matches no body; {}", pattern,
                           Suggest(pattern, NamesOf(cell.bodies))));
  }
  return matches;
}

/// Rigidly joined bodies are no pair. Two patterns can match millions of those in a large scene.
std::set<BodyPair> MatchPairs(const Setting& patterns, const Cell& cell) {
  const std::vector<Setting> sides = patterns.Items(2);
  const std::vector<int> firsts = MatchBodies(sides[0].Text(), sides[0], cell);
  const std::vector<int> seconds = MatchBodies(sides[1].Text(), sides[1], cell);
  if (firsts.size() == 1 && firsts == seconds) patterns.Expected("two different bodies");
  std::map<int, std::vector<int>> firsts_by_root;
  for (const int a : firsts) firsts_by_root[RigidRoot(cell, cell.bodies[a].link)].push_back(a);
  std::set<BodyPair> matches;
  for (const int b : seconds) {
    const int root_of_b = RigidRoot(cell, cell.bodies[b].link);
    for (const auto& [root, bodies] : firsts_by_root) {
      if (root == root_of_b) continue;
      for (const int a : bodies) matches.insert(Ordered(a, b));
    }
  }
  return matches;
}

PairSource SourceOf(const std::string& srdf_reason) {
  if (srdf_reason == "Adjacent") return PairSource::kSrdfAdjacent;
  if (srdf_reason == "Always") return PairSource::kSrdfAlways;
  return srdf_reason == "Never" ? PairSource::kSrdfNever : PairSource::kOther;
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

/// What one robot's SRDF and model say of the cell's pairs.
class RobotFilter {
 public:
  RobotFilter(const RobotExtras& extras, int robot, const Cell& cell)
      : extras_(extras), robot_(robot), cell_(cell) {
    for (int body = 0; body < std::ssize(cell.bodies); ++body) {
      if (!IsOwn(body)) continue;
      own_[cell.bodies[body].name.substr(cell.robots[robot].size() + 1)] = body;
    }
    for (const auto& [body, effects] : extras.model.bodies) {
      for (const std::string& link : effects.carriers) carried_by_[link] = body;
    }
  }

  /// `partly` gets the pairs of which the checker skips some shapes but not all.
  void Apply(Reasons& allowed, Reasons& excluded, std::set<BodyPair>& partly) {
    for (const DisabledPair& entry : extras_.srdf.disabled) {
      const PairReason pair_reason{SourceOf(entry.reason), "SRDF: " + entry.reason};
      const bool by_design = pair_reason.source == PairSource::kSrdfAdjacent ||
                             pair_reason.source == PairSource::kSrdfAlways;
      if (by_design && own_.contains(entry.link_a) && own_.contains(entry.link_b)) {
        allowed.emplace(Ordered(own_[entry.link_a], own_[entry.link_b]), pair_reason);
      } else {
        Skip(entry, pair_reason, excluded);
      }
    }
    for (const DisabledPair& entry : extras_.model.filter.ignored)
      Skip(entry, {PairSource::kOther, entry.reason}, excluded);
    for (const auto& [pair, links] : skipped_links_) {
      const auto carriers = [&](int body) { return extras_.model.bodies.at(body).carriers.size(); };
      if (links.size() == carriers(pair.first) * carriers(pair.second)) {
        excluded.emplace(pair, links.begin()->second);
      } else {
        partly.insert(pair);
      }
    }
    SkipWholesale(excluded, partly);
  }

 private:
  [[nodiscard]] bool IsOwn(int body) const {
    return cell_.bodies[body].robot == robot_ && cell_.bodies[body].kind == BodyKind::kLink;
  }

  void Skip(const DisabledPair& entry, const PairReason& pair_reason, Reasons& excluded) {
    const std::string& a = entry.link_a;
    const std::string& b = entry.link_b;
    // Franka's SRDF switches its real links off because their NAME_sc links are checked in their
    // place.
    if (own_.contains(a) && own_.contains(b) && !extras_.model.filter.on_self_collision_links) {
      excluded.emplace(Ordered(own_[a], own_[b]), pair_reason);
    } else if (carried_by_.contains(a) && carried_by_.contains(b)) {
      skipped_links_[Ordered(carried_by_[a], carried_by_[b])].emplace(std::minmax(a, b),
                                                                      pair_reason);
    }
  }

  void SkipWholesale(Reasons& excluded, std::set<BodyPair>& partly) const {
    const ModelFilter& filter = extras_.model.filter;
    const auto is_off = [&](const std::string& link) {
      return std::ranges::count(extras_.srdf.off_by_default, link) > 0;
    };
    for (const auto& [link, body] : own_) {
      const auto effects = extras_.model.bodies.find(body);
      const auto carriers = effects == extras_.model.bodies.end() ? std::vector<std::string>()
                                                                  : effects->second.carriers;
      const bool is_partly_off = std::ranges::any_of(carriers, is_off);
      std::string skips_world = filter.skips_world;
      if (is_off(link) || (is_partly_off && std::ranges::all_of(carriers, is_off))) {
        skips_world = "SRDF: disable_default_collisions";
      }
      for (int other = 0; other < std::ssize(cell_.bodies); ++other) {
        const bool is_held = cell_.bodies[other].robot == robot_;
        if (is_held && !filter.skips_self.empty()) {
          excluded.emplace(Ordered(body, other), PairReason{PairSource::kOther, filter.skips_self});
        } else if (!IsOwn(other) && !skips_world.empty()) {
          excluded.emplace(Ordered(body, other), PairReason{PairSource::kOther, skips_world});
        } else if (!IsOwn(other) && is_partly_off) {
          partly.insert(Ordered(body, other));
        }
      }
    }
  }

  const RobotExtras& extras_;
  int robot_;
  const Cell& cell_;
  std::map<std::string, int> own_;         ///< Bodies, by the name of their link.
  std::map<std::string, int> carried_by_;  ///< Bodies, by the model's links whose shapes they have.
  std::map<BodyPair, std::map<std::pair<std::string, std::string>, PairReason>> skipped_links_;
};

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
               "without truth, and nearmiss credits it with them.",
               pairs.size()),
           "Give those links true geometry, or exclude the pairs; the oracle will check that.",
           fmt::format("[pairs]\nexclude = [{}]", fmt::join(pairs, ", ")), stake));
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
  std::vector<double> margins;
  margins.reserve(own.size());
  for (const auto& margin : own) margins.push_back(margin.value_or(draft.margin));
  return margins;
}

void ApplyRule(const Setting& rule, Cell& cell) {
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
  for (Pair& pair : cell.pairs) {
    if (!matches.contains({pair.a, pair.b})) continue;
    applied = true;
    pair.margin = margin.value_or(pair.margin);
    pair.clearance = clearance.value_or(pair.clearance);
    if (deflection) pair.deflection = deflection;
    if (!reason.empty()) pair.reason += (pair.reason.empty() ? "" : "; ") + reason;
  }
  if (!applied)
    rule.Warn(Checked("unused-key", {},
                      "does nothing: its bodies are allowed to touch, or rigidly joined"));
}

}  // namespace

void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, CellDraft& draft) {
  Cell& cell = draft.cell;
  const Setting table = top.Section("pairs");
  table.AllowOnly({"allow", "exclude", "rule"});
  Reasons allowed;
  Reasons excluded;
  AllowAncestors(cell, allowed);
  std::set<BodyPair> partly;
  for (int robot = 0; robot < std::ssize(robots); ++robot) {
    RobotFilter(robots[robot], robot, cell).Apply(allowed, excluded, partly);
  }
  for (const auto& [key, reasons] : {std::pair("allow", &allowed), {"exclude", &excluded}}) {
    for (const Setting& patterns : table.ItemsOf(key)) {
      for (const BodyPair& pair : MatchPairs(patterns, cell)) {
        reasons->emplace(pair, PairReason{PairSource::kCampaign, fmt::format("pairs.{}", key)});
      }
    }
  }

  if (MemoryEstimate* memory = top.inputs().memory) memory->SetAllowedPairs(allowed.size());
  const std::vector<double> margins = ReadBodyMargins(top.Section("checker"), draft);
  std::vector<int> roots;
  roots.reserve(cell.bodies.size());
  for (const Body& body : cell.bodies) roots.push_back(RigidRoot(cell, body.link));
  for (int a = 0; a < std::ssize(roots); ++a) {
    for (int b = a + 1; b < std::ssize(roots); ++b) {
      if (roots[a] == roots[b]) continue;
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
  for (const Setting& rule : table.ItemsOf("rule")) ApplyRule(rule, cell);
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
