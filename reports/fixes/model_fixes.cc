#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/figures.h"
#include "base/stable_sort.h"
#include "base/transformed.h"
#include "reports/fixes/topics.h"
#include "reports/record/diagnosis.h"
#include "reports/record/run_record.h"

// Fixes to the model's shapes and to its exclusions.

namespace nearmiss {
namespace {

/// "left" and "link3", of "left/link3".
std::pair<std::string, std::string> RobotAndLink(const BodyRecord& body) {
  const std::size_t slash = body.kind == "link" ? body.name.find('/') : std::string::npos;
  if (slash == std::string::npos) return {"", body.name};
  return {body.name.substr(0, slash), body.name.substr(slash + 1)};
}

/// The first body that is the same link of a like robot, which one change to a file mends too.
int FirstLike(const CellRecord& cell, int index) {
  const auto traits = [](const BodyRecord& body) {
    return std::tuple(RobotAndLink(body).second, body.kind, body.triangles, body.model.size(),
                      body.least_protrusion);
  };
  return static_cast<int>(std::ranges::find(cell.bodies, traits(cell.bodies[index]), traits) -
                          cell.bodies.begin());
}

/// "left/link3" for one body, and "link3" for several like ones.
std::string CommonName(const CellRecord& cell, const std::set<int>& bodies) {
  const BodyRecord& first = cell.bodies[*bodies.begin()];
  return bodies.size() == 1 ? first.name : RobotAndLink(first).second;
}

/// " (left, right)", or nothing for one body.
std::string RobotsOf(const CellRecord& cell, const std::set<int>& bodies) {
  const auto robots =
      Transformed(bodies, [&](int body) { return RobotAndLink(cell.bodies[body]).first; });
  return bodies.size() == 1 ? "" : fmt::format(" ({})", fmt::join(robots, ", "));
}

/// Of the clear samples. Empty unless each of these changes was tried.
std::optional<double> NewAlarmShare(const Diagnosis* diagnosis,
                                    std::map<int, std::int64_t> Diagnosis::*counts,
                                    const std::set<int>& keys) {
  if (diagnosis == nullptr || diagnosis->tried == 0) return std::nullopt;
  const std::map<int, std::int64_t>& alarms = diagnosis->*counts;
  double sum = 0;
  for (const int key : keys) {
    if (!alarms.contains(key)) return std::nullopt;
    sum += static_cast<double>(alarms.at(key));
  }
  return std::min(1.0, sum / static_cast<double>(diagnosis->tried));
}

/// Whether `fit --repair` has a model of the user's to start from.
bool HasGivenModel(const CellRecord& cell) {
  return std::ranges::any_of(
      cell.bodies, [](const BodyRecord& body) { return body.least_protrusion.has_value(); });
}

double Protrusion(const BodyRecord& body) {
  if (body.model.empty()) return kInfinity;
  const double least = body.least_protrusion.value_or(0);
  return least < kLeastProtrusion ? 0 : body.most_protrusion.value_or(least);
}

/// The body that stands out further, and the other too if the margin has no room for it alone.
/// None if a margin below the clearance is all that is wrong.
std::vector<int> BodiesAtFault(const CellRecord& cell, const PairRecord& pair) {
  const auto protrusion = [&](int body) { return Protrusion(cell.bodies[body]); };
  std::vector<int> bodies(pair.bodies.begin(), pair.bodies.end());
  StableSort(bodies, std::greater(), protrusion);
  const double room = pair.margin - pair.clearance;
  if (protrusion(bodies[0]) == 0) {
    if (room < 0) return {};
    // No bound shows which it is, so it is whichever may stand out.
    const auto is_inside = [&](int body) {
      return cell.bodies[body].fitted || cell.bodies[body].most_protrusion.value_or(kInfinity) <= 0;
    };
    if (!std::ranges::all_of(bodies, is_inside)) std::erase_if(bodies, is_inside);
  } else if (protrusion(bodies[1]) <= std::max(room, 0.0)) {
    bodies.pop_back();
  }
  return bodies;
}

std::string WhereItStandsOut(const BodyRecord& body) {
  if (body.nearest_shape < 0) return "";
  std::array<long, 3> millimetres{};
  std::ranges::transform(body.p_BFarthest, millimetres.begin(),
                         [](double metres) { return std::lround(1e3 * metres); });
  return fmt::format(
      "It stands out furthest at ({}) mm in its own frame, beside "
      "shape {} of {}, a {}.",
      fmt::join(millimetres, ", "), body.nearest_shape + 1, body.model.size(),
      body.model[body.nearest_shape].kind);
}

/// The findings that like bodies are at fault for.
struct BodyGroup {
  std::set<int> bodies;
  std::vector<int> findings;
  std::map<std::array<int, 2>, std::int64_t>
      shared;  ///< Misses with another at fault, by pair and body.
};

/// Of misses that two bodies are at fault for, those that this one's growth does not remove alone.
std::int64_t MissesLeft(const Diagnosis* diagnosis, const BodyGroup& group) {
  std::int64_t left = 0;
  for (const auto& [key, misses] : group.shared) {
    if (diagnosis == nullptr || !diagnosis->alarms_if_enlarged.contains(key[1])) continue;
    const auto& removed = diagnosis->removed_if_enlarged;
    left += misses - (removed.contains(key) ? std::min(removed.at(key), misses) : 0);
  }
  return left;
}

Fix BodyFix(const PartRecord& part, const BodyGroup& group) {
  const CellRecord& cell = part.cell;
  const BodyRecord& body = cell.bodies[*group.bodies.begin()];
  const std::string name = CommonName(cell, group.bodies) + RobotsOf(cell, group.bodies);
  Fix fix = FixOfAll(part.findings, body.model.empty() ? "add_model" : "enlarge", group.findings);
  for (const int index : group.bodies) fix.about.push_back(cell.bodies[index].name);
  fix.is_repairable = true;
  if (body.model.empty()) {
    fix.title = fmt::format("Give {} a model", name);
    fix.detail = "It has no shapes, so the checker cannot see it.";
  } else {
    fix.amount =
        Protrusion(body) > 0 ? Protrusion(body) : LargestShortfall(part.findings, group.findings);
    fix.title = "Enlarge " + name + (fix.amount ? " by " + FormatLength(*fix.amount) : "");
    fix.detail = WhereItStandsOut(body);
    fix.misses -= MissesLeft(part.diagnosis.get(), group);
    fix.false_alarms =
        NewAlarmShare(part.diagnosis.get(), &Diagnosis::alarms_if_enlarged, group.bodies);
  }
  for (const Assumption* quirk :
       QuirksOf(part.assumptions, cell, part.findings[group.findings.front()].pair)) {
    if (std::ranges::count(quirk->about, body.name) > 0)
      fix.detail += (fix.detail.empty() ? "" : " ") + quirk->text;
  }
  return fix;
}

Fix MarginFix(const PartRecord& part, const std::vector<int>& findings) {
  Fix fix = FixOfAll(part.findings, "raise_margin", findings);
  double most = 0;
  for (const int index : findings) {
    const PairRecord& pair = part.cell.pairs[part.findings[index].pair];
    most = std::max(most, pair.clearance - pair.margin);
  }
  fix.amount = most;
  fix.title = fmt::format("Raise the margin by {}", FormatLength(most));
  fix.detail = "It is less than the clearance, so even the true shapes would miss hazards.";
  return fix;
}

}  // namespace

std::vector<Fix> ModelFixes(const PartRecord& part, const std::vector<int>& findings) {
  std::map<int, BodyGroup> groups;
  std::vector<int> short_of_margin;
  for (const int index : findings) {
    const Finding& finding = part.findings[index];
    const PairRecord& pair = part.cell.pairs[finding.pair];
    if (pair.margin < pair.clearance) short_of_margin.push_back(index);
    const std::vector<int> at_fault = BodiesAtFault(part.cell, pair);
    const bool is_shared = at_fault.size() == 2 &&
                           FirstLike(part.cell, at_fault[0]) != FirstLike(part.cell, at_fault[1]);
    for (const int body : at_fault) {
      BodyGroup& group = groups[FirstLike(part.cell, body)];
      group.bodies.insert(body);
      if (group.findings.empty() || group.findings.back() != index) group.findings.push_back(index);
      if (is_shared) group.shared[{finding.pair, body}] += finding.count;
    }
  }
  std::vector<Fix> fixes;
  if (!short_of_margin.empty()) fixes.push_back(MarginFix(part, short_of_margin));
  for (const auto& entry : groups) fixes.push_back(BodyFix(part, entry.second));
  return fixes;
}

std::vector<Fix> ExclusionFixes(const CellRecord& cell, const Diagnosis* diagnosis,
                                const std::vector<Finding>& all, const std::vector<int>& findings) {
  std::map<std::array<int, 3>, std::vector<int>> groups;
  for (const int index : findings) {
    const int pair = all[index].pair;
    const auto [a, b] = cell.pairs[pair].bodies;
    const std::string robot = RobotAndLink(cell.bodies[a]).first;
    const bool is_of_one_robot = !robot.empty() && robot == RobotAndLink(cell.bodies[b]).first;
    groups[{FirstLike(cell, a), FirstLike(cell, b), is_of_one_robot ? -1 : pair}].push_back(index);
  }
  std::vector<Fix> fixes;
  for (const auto& entry : groups) {
    Fix& fix = fixes.emplace_back(FixOfAll(all, "check_pair", entry.second));
    std::set<int> pairs;
    for (const int index : fix.findings) pairs.insert(all[index].pair);
    std::array<std::set<int>, 2> sides;
    for (const int pair : pairs) {
      for (std::size_t side = 0; side < sides.size(); ++side) {
        sides[side].insert(cell.pairs[pair].bodies[side]);
        fix.about.push_back(cell.BodyNames(pair)[side]);
      }
    }
    fix.title = fmt::format("Check {} against {}{} again", CommonName(cell, sides[0]),
                            CommonName(cell, sides[1]), RobotsOf(cell, sides[0]));
    const std::string& reason = cell.pairs[*pairs.begin()].reason;
    fix.detail = fmt::format("The checker skips this pair{}, but it can touch.",
                             reason.empty() ? "" : " (" + reason + ")");
    fix.false_alarms = NewAlarmShare(diagnosis, &Diagnosis::alarms_if_checked, pairs);
    fix.is_repairable = HasGivenModel(cell);
  }
  return fixes;
}

}  // namespace nearmiss
