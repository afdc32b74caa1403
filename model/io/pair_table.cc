#include "model/io/pair_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/io/text.h"

namespace nearmiss {
namespace {

using BodyPair = std::pair<int, int>;
using Reasons = std::map<BodyPair, std::string>;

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

std::set<BodyPair> MatchPairs(const Setting& patterns, const Cell& cell) {
  const std::vector<Setting> sides = patterns.Items(2);
  const std::vector<int> firsts = MatchBodies(sides[0].Text(), sides[0], cell);
  std::set<BodyPair> matches;
  for (const int b : MatchBodies(sides[1].Text(), sides[1], cell)) {
    for (const int a : firsts) {
      if (a != b) matches.insert(Ordered(a, b));
    }
  }
  if (matches.empty()) patterns.Expected("two different bodies");
  return matches;
}

void AllowAncestors(const Cell& cell, Reasons& allowed) {
  std::vector<int> body_of(cell.links.size(), kNone);
  for (int body = 0; body < std::ssize(cell.bodies); ++body) body_of[cell.bodies[body].link] = body;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    int link = cell.links[cell.bodies[body].link].parent;
    while (link != kNone && body_of[link] == kNone) link = cell.links[link].parent;
    if (link != kNone) allowed.emplace(Ordered(body, body_of[link]), "parent and child");
  }
}

void ApplySrdf(const Srdf& srdf, const std::string& robot, const Cell& cell, Reasons& allowed,
               Reasons& excluded) {
  for (const DisabledPair& entry : srdf.disabled) {
    const int a = IndexOf(cell.bodies, robot + "/" + entry.link_a);
    const int b = IndexOf(cell.bodies, robot + "/" + entry.link_b);
    if (a == kNone || b == kNone) continue;
    const bool by_design = entry.reason == "Adjacent" || entry.reason == "Always";
    (by_design ? allowed : excluded).emplace(Ordered(a, b), "SRDF: " + entry.reason);
  }
}

std::vector<double> ReadBodyMargins(const Setting& checker, const Campaign& campaign) {
  const Cell& cell = campaign.cell;
  std::vector<std::optional<double>> own(cell.bodies.size());
  for (const Setting& entry : checker.EntriesOf("body_margins")) {
    for (const int body : MatchBodies(entry.key(), entry, cell)) {
      // TOML tables have no order, so the wider of two matching patterns holds.
      own[body] = std::max(own[body].value_or(0), entry.Length());
    }
  }
  std::vector<double> margins;
  margins.reserve(own.size());
  for (const auto& margin : own) margins.push_back(margin.value_or(campaign.checker.margin));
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
  if (!applied) rule.Warn("does nothing: its bodies are allowed to touch, or rigidly joined");
}

}  // namespace

void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, Campaign& campaign) {
  Cell& cell = campaign.cell;
  const Setting table = top.Section("pairs");
  table.AllowOnly({"allow", "exclude", "rule"});
  Reasons allowed;
  Reasons excluded;
  AllowAncestors(cell, allowed);
  for (std::size_t robot = 0; robot < robots.size(); ++robot) {
    ApplySrdf(robots[robot].srdf, cell.robots[robot], cell, allowed, excluded);
  }
  for (const auto& [key, reasons] : {std::pair("allow", &allowed), {"exclude", &excluded}}) {
    for (const Setting& patterns : table.ItemsOf(key)) {
      for (const BodyPair& pair : MatchPairs(patterns, cell)) {
        reasons->emplace(pair, fmt::format("pairs.{}", key));
      }
    }
  }

  const std::vector<double> margins = ReadBodyMargins(top.Section("checker"), campaign);
  std::vector<int> roots;
  for (const Body& body : cell.bodies) roots.push_back(RigidRoot(cell, body.link));
  for (int a = 0; a < std::ssize(roots); ++a) {
    for (int b = a + 1; b < std::ssize(roots); ++b) {
      if (roots[a] == roots[b]) continue;
      if (const auto found = allowed.find({a, b}); found != allowed.end()) {
        cell.allowed.push_back({a, b, found->second});
        continue;
      }
      Pair& pair = cell.pairs.emplace_back(Pair{a, b, excluded.contains({a, b}),
                                                std::max(margins[a], margins[b]),
                                                campaign.oracle.clearance});
      if (pair.excluded) pair.reason = excluded.at({a, b});
    }
  }
  for (const Setting& rule : table.ItemsOf("rule")) ApplyRule(rule, cell);
}

}  // namespace nearmiss
