#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nearmiss {

// The initialisers are the campaign file's defaults.

/// `[acceptance.coverage]`. The first three are shares.
struct CoverageLimits {
  std::optional<double> min_joint_bins;
  std::optional<double> min_joint_pair_bins;
  std::optional<double> min_pairs_near;
  std::int64_t samples_per_pair = 1;  ///< In or near contact, for a pair to count.
  std::vector<int> exempt_pairs;
};

struct SearchSettings {
  static constexpr int kMostPairBins = 64;
  /// The least that each unit of `boundary` or `hunt` tries, of those within reach.
  static constexpr std::int64_t kPairsInAUnit = 16;

  double near = 0.01;  ///< Beyond a pair's clearance.
  double joint_bin = EIGEN_PI / 180;
  double linear_bin = 1e-3;
  int pair_bins = 16;  ///< Along each of two joints.
  bool shrink = true;
  // The checker queries that the study of witnesses may spend: the first, and the second for each
  // sample that the campaign plans.
  std::int64_t study_queries = 1500;
  double study_queries_per_sample = 2;
  double study_time = 60;  ///< The most seconds of a time limit that sampling leaves for it.
  // The same for the boxes of joint values that go to proving apart the pairs that no sample came
  // near. Each pair of the cell has an equal share.
  std::int64_t apart_boxes = 100'000;
  double apart_boxes_per_sample = 2;
  CoverageLimits coverage;
};

}  // namespace nearmiss
