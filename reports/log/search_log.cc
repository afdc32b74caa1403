#include "reports/log/search_log.h"

#include <algorithm>
#include <cmath>

#include "reports/record/search_record.h"

namespace nearmiss {
namespace {

const char* const kJointValueUnit = "rad or m, as in /joints/unit";

void WriteJointCoverage(const SearchRecord& search, Hdf5File& file) {
  std::vector<std::int32_t> joints;
  std::vector<double> starts;
  std::vector<std::int64_t> counts;
  for (int j = 0; j < std::ssize(search.joints); ++j) {
    const JointBins& bins = search.joints[j];
    for (int i = 0; i < std::ssize(bins.counts); ++i) {
      joints.push_back(j);
      starts.push_back((bins.first + i) * bins.width);
      counts.push_back(bins.counts[i]);
    }
  }
  file.Write("/search/joint_bins/joint", joints);
  file.Write("/search/joint_bins/start", starts, {0, kJointValueUnit});
  file.Write("/search/joint_bins/samples", counts);

  if (search.joint_pairs.empty()) return;
  std::size_t side = 0;
  joints.clear();
  for (const JointGrid& grid : search.joint_pairs) {
    side = std::max({side, grid.rows.size(), static_cast<std::size_t>(grid.columns)});
    joints.insert(joints.end(), grid.joints.begin(), grid.joints.end());
  }
  std::vector<std::uint8_t> visited;
  for (const JointGrid& grid : search.joint_pairs) {
    for (std::size_t bin = 0; bin < side * side; ++bin) {
      visited.push_back(bin / side < grid.rows.size() ? grid.rows[bin / side] >> bin % side & 1U
                                                      : 0);
    }
  }
  file.Write("/search/joint_pairs/joints", joints, {2});
  file.Write("/search/joint_pairs/visited", visited, {side * side});
}

void WritePairCoverage(const SearchRecord& search, Hdf5File& file) {
  const auto write = [&](const std::string& name, auto get, const char* unit = "") {
    std::vector<decltype(get(PairCoverage{}))> column(search.pairs.size());
    std::ranges::transform(search.pairs, column.begin(), get);
    file.Write("/search/pairs/" + name, column, {0, unit});
  };
  write("contact", [](const PairCoverage& pair) { return pair.contact; });
  write("alone", [](const PairCoverage& pair) { return pair.alone; });
  write("near", [](const PairCoverage& pair) { return pair.near; });
  write(
      "closest", [](const PairCoverage& pair) { return pair.closest.value_or(std::nan("")); }, "m");
  write("out_of_reach",
        [](const PairCoverage& pair) { return static_cast<std::uint8_t>(pair.out_of_reach); });
}

void WriteStudies(const PartRecord& record, Hdf5File& file) {
  const std::size_t joints = record.cell.joints.size();
  std::vector<double> q(record.findings.size() * joints, std::nan(""));
  std::vector<double> lower = q;
  std::vector<double> upper = q;
  std::vector<std::uint8_t> bound_only(record.findings.size());
  for (std::size_t i = 0; i < record.findings.size(); ++i) {
    const WitnessStudy* study = record.findings[i].study.get();
    bound_only[i] = IsShownByBoundOnly(record.findings[i]) ? 1 : 0;
    for (std::size_t j = 0; study != nullptr && j < study->q.size(); ++j) {
      q[i * joints + j] = study->q[j];
      lower[i * joints + j] = study->spans[j].lower;
      upper[i * joints + j] = study->spans[j].upper;
    }
  }
  file.Write("/search/findings/simple_q", q, {joints, kJointValueUnit});
  file.Write("/search/findings/missed_from", lower, {joints, kJointValueUnit});
  file.Write("/search/findings/missed_to", upper, {joints, kJointValueUnit});
  file.Write("/search/findings/bound_only", bound_only);
}

}  // namespace

void WriteSearch(const PartRecord& record, Hdf5File& file) {
  if (!record.search) return;
  WriteJointCoverage(*record.search, file);
  WritePairCoverage(*record.search, file);
  WriteStudies(record, file);
}

}  // namespace nearmiss
