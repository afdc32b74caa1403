#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/stable_sort.h"
#include "reports/fixes/topics.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

constexpr double kNearlyAll = 0.9;
// A trait tells misses from caught hazards if at most this share of those has it,
constexpr double kMostCaughtShare = 0.7;
// and if as many of them would all have it by at most this chance.
constexpr double kMostChance = 1e-3;
constexpr double kWidestRange = 1.0 / 3;  // Of a joint's travel.
constexpr std::size_t kJointsTold = 3;

using Trait = std::function<bool(const Encounter&)>;

/// The share of the caught hazards that have a trait of the misses; empty if that may be chance.
/// `independent` is how many misses there are, as evidence.
std::optional<double> TellingShare(const std::vector<Clue>& clues, const Trait& has,
                                   double independent) {
  if (!NearlyAll(clues, [&](const Clue& clue) { return has(clue.missed); })) return std::nullopt;
  // One of each is assumed, so that a few caught hazards prove little.
  double with = 1;
  double all = 2;
  for (const Clue& clue : clues) {
    if (!clue.caught) continue;
    ++all;
    if (has(*clue.caught)) ++with;
  }
  const double share = with / all;
  if (all == 2 || share > kMostCaughtShare || std::pow(share, independent) > kMostChance)
    return std::nullopt;
  return share;
}

/// The most telling range that holds one joint's value in every miss, and the share in it.
std::optional<std::pair<double, MissPattern>> JointPattern(const JointRecord& joint, std::size_t j,
                                                           const std::vector<Clue>& clues) {
  struct Measure {
    std::function<double(double)> of;
    const char* words;
  };
  const Measure measures[] = {
      {[](double q) { return q; }, "{0} is between {1} and {2}"},
      {[&](double q) { return std::min(q - joint.lower, joint.upper - q); },
       "{0} is within {2} of a limit"},
      {[](double q) { return std::abs(q); }, "{0} is between {1} and {2}, either way"}};
  std::optional<std::pair<double, MissPattern>> best;
  double narrowest = kWidestRange * (joint.upper - joint.lower);
  for (const Measure& measure : measures) {
    double low = kInfinity;
    double high = -kInfinity;
    for (const Clue& clue : clues) {
      low = std::min(low, measure.of(clue.missed.q[j]));
      high = std::max(high, measure.of(clue.missed.q[j]));
    }
    if (&measure == &measures[1]) low = std::min(low, 0.0);
    // A folded range stands for two.
    const double width = (&measure == &measures[0] ? 1 : 2) * (high - low);
    const auto is_inside = [&](const Encounter& one) {
      return low <= measure.of(one.q[j]) && measure.of(one.q[j]) <= high;
    };
    // The misses of one unit of work are often neighbours, and two of them fix the range's ends.
    const std::optional<double> share =
        TellingShare(clues, is_inside, static_cast<double>(clues.size()) / 2 - 1);
    if (!share || width >= narrowest) continue;
    narrowest = width;
    const std::string from = FormatJointValue(joint, low);
    const std::string to = FormatJointValue(joint, high);
    const bool is_one_value = from == to && &measure != &measures[1];
    best = {*share,
            {"joint",
             is_one_value
                 ? fmt::format("{} is at {}{}", joint.name, &measure == &measures[2] ? "±" : "", to)
                 : fmt::format(fmt::runtime(measure.words), joint.name, from, to),
             joint.name}};
  }
  return best;
}

}  // namespace

bool NearlyAll(const std::vector<Clue>& clues, const std::function<bool(const Clue&)>& test) {
  return !clues.empty() && static_cast<double>(std::ranges::count_if(clues, test)) >=
                               kNearlyAll * static_cast<double>(clues.size());
}

std::vector<MissPattern> PatternsOf(const CellRecord& cell, const std::vector<Clue>& clues) {
  std::vector<MissPattern> patterns;
  if (clues.empty()) return patterns;
  const auto add = [&](const Trait& has, MissPattern pattern) {
    if (TellingShare(clues, has, static_cast<double>(clues.size())))
      patterns.push_back(std::move(pattern));
  };
  add(&Encounter::contained, {"containment", "one shape lies wholly inside the other"});
  add(&Encounter::parallel, {"parallel", "the two shapes have parallel axes"});

  // The caught hazards are of the missed pairs, so they seldom differ in this. It tells if it holds
  // for several pairs.
  std::map<std::string, std::set<int>> pairs_by_shapes;
  for (const Clue& clue : clues) pairs_by_shapes[clue.missed.shapes].insert(clue.pair);
  for (const auto& [shapes, pairs] : pairs_by_shapes) {
    const Trait has = [&name = shapes](const Encounter& one) { return one.shapes == name; };
    const auto all_have = [&](const Clue& clue) { return has(clue.missed); };
    if (shapes.empty() || !NearlyAll(clues, all_have)) continue;
    if (pairs.size() > 1 || !patterns.empty() ||
        TellingShare(clues, has, static_cast<double>(clues.size())))
      patterns.push_back({"shapes", "the shapes that meet are " + shapes});
  }

  std::vector<std::pair<double, MissPattern>> joints;
  for (std::size_t j = 0; j < cell.joints.size(); ++j) {
    if (auto found = JointPattern(cell.joints[j], j, clues)) joints.push_back(std::move(*found));
  }
  StableSort(joints, {}, [](const auto& entry) { return entry.first; });
  joints.resize(std::min(joints.size(), kJointsTold));
  for (auto& entry : joints) patterns.push_back(std::move(entry.second));
  return patterns;
}

}  // namespace nearmiss
