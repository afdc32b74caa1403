#include "reports/record/search_record.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace nearmiss {

std::int64_t JointBins::Visited() const {
  return std::ssize(counts) - std::ranges::count(counts, 0);
}

double JointBins::Share() const {
  return static_cast<double>(Visited()) / static_cast<double>(counts.size());
}

std::int64_t JointGrid::Visited() const {
  return std::accumulate(
      rows.begin(), rows.end(), std::int64_t{0},
      [](std::int64_t sum, std::uint64_t row) { return sum + std::popcount(row); });
}

double JointGrid::Share() const {
  return static_cast<double>(Visited()) / static_cast<double>(Bins());
}

const JointBins* SearchRecord::WorstJoint() const {
  return joints.empty() ? nullptr : &*std::ranges::min_element(joints, {}, &JointBins::Share);
}

const JointGrid* SearchRecord::WorstJointPair() const {
  return joint_pairs.empty() ? nullptr
                             : &*std::ranges::min_element(joint_pairs, {}, &JointGrid::Share);
}

std::vector<int> SearchRecord::PairsNeverNear() const {
  std::vector<int> never;
  for (int pair = 0; pair < std::ssize(pairs); ++pair) {
    if (pairs[pair].IsNeverNear() && !pairs[pair].out_of_reach) never.push_back(pair);
  }
  std::ranges::stable_sort(never, {},
                           [&](int pair) { return pairs[pair].closest.value_or(kInfinity); });
  return never;
}

std::int64_t SearchRecord::PairsOutOfReach() const {
  return std::ranges::count(pairs, true, &PairCoverage::out_of_reach);
}

bool IsShownByBoundOnly(const Finding& finding) {
  return finding.study && finding.study->bound_only;
}

void ValidateSearch(const PartRecord& record) {
  const auto require = [](bool fits, const char* part) {
    if (!fits) throw std::runtime_error(std::string("its ") + part + " do not fit the rest");
  };
  const std::size_t joints = record.cell.joints.size();
  for (const Finding& finding : record.findings) {
    const WitnessStudy* study = finding.study.get();
    if (study == nullptr) continue;
    require(study->spans.size() == study->q.size() &&
                (study->q.empty() || study->q.size() == joints) &&
                (!study->deflection || study->deflection->q.size() == joints),
            "witness studies");
  }
  if (!record.search) return;
  const SearchRecord& search = *record.search;
  const auto is_pair = [&](int pair) { return pair >= 0 && pair < std::ssize(record.cell.pairs); };
  const auto is_joint = [&](int joint) {
    return joint >= 0 && joint < std::ssize(record.cell.joints);
  };
  require(search.joints.size() == joints && search.pairs.size() == record.cell.pairs.size() &&
              search.samplers.size() == record.statistics.samplers.size(),
          "coverage counts");
  for (const JointBins& bins : search.joints) require(!bins.counts.empty(), "joint bins");
  for (const JointGrid& grid : search.joint_pairs) {
    const auto is_side = [](std::int64_t bins) {
      return bins > 0 && bins <= std::numeric_limits<std::uint64_t>::digits;
    };
    require(std::ranges::all_of(grid.joints, is_joint) && is_side(grid.columns) &&
                is_side(std::ssize(grid.rows)),
            "joint-pair bins");
  }
  for (const SamplerEffort& effort : search.samplers) {
    require(!effort.estimate || effort.estimate->pair == -1 || is_pair(effort.estimate->pair),
            "estimates");
  }
  for (const std::optional<WidestFalseAlarm>& alarm : search.widest_false_alarms) {
    require(!alarm || (is_pair(alarm->pair) && alarm->q.size() == joints), "false alarms");
  }
}

}  // namespace nearmiss
