#include "reports/record/search_record.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/stable_sort.h"
#include "base/transformed.h"

namespace nearmiss {

std::int64_t JointBins::Visited() const {
  return std::ssize(counts) - std::ranges::count(counts, 0);
}

double JointBins::Share() const { return FractionOf(Visited(), std::ssize(counts)); }

std::int64_t JointGrid::Visited() const {
  return std::accumulate(
      rows.begin(), rows.end(), std::int64_t{0},
      [](std::int64_t sum, std::uint64_t row) { return sum + std::popcount(row); });
}

double JointGrid::Share() const { return FractionOf(Visited(), Bins()); }

const JointBins* SearchRecord::WorstJoint() const {
  return joints.empty() ? nullptr : &*std::ranges::min_element(joints, {}, &JointBins::Share);
}

const JointGrid* SearchRecord::WorstJointPair() const {
  return joint_pairs.empty() ? nullptr
                             : &*std::ranges::min_element(joint_pairs, {}, &JointGrid::Share);
}

std::size_t SearchRecord::GridSide() const {
  std::size_t side = 1;
  for (const JointGrid& grid : joint_pairs)
    side = std::max({side, grid.rows.size(), static_cast<std::size_t>(grid.columns)});
  return side;
}

std::vector<int> SearchRecord::PairsNeverNear() const {
  std::vector<int> never = IndicesWhere(pairs.size(), [&](int pair) {
    return pairs[pair].IsNeverNear() && !pairs[pair].out_of_reach;
  });
  StableSort(never, {}, [&](int pair) { return pairs[pair].closest.value_or(kInfinity); });
  return never;
}

std::int64_t SearchRecord::PairsOutOfReach() const {
  return std::ranges::count(pairs, true, &PairCoverage::out_of_reach);
}

bool IsShownByBoundOnly(const Finding& finding) {
  return finding.study && finding.study->bound_only;
}

}  // namespace nearmiss
