#pragma once

#include "oracles/api/reading.h"
#include "oracles/exact/element_distance.h"
#include "oracles/exact/solid.h"
#include "oracles/exact/traversal.h"

namespace nearmiss::exact {

/// What a caller needs to know about two solids. The less that is, the sooner the search ends.
struct PairQuestion {
  /// Is the distance at most this? Not negative, and the worst case's is not the smaller.
  PerEnvelope<double> thresholds{};
  /// The distance itself matters if it is below this.
  double measure_below = 0;
  /// The first distance that is met below `measure_below` will do, as an upper bound.
  bool takes_estimate = false;
  /// The distance may be too large by this much.
  double tolerance = kDistanceTolerance;
};

/// What is known beforehand. It saves time, and changes no verdict.
struct PairHint {
  double lower = 0;                              ///< A proven bound on the distance.
  std::array<int, 2> elements = {kNone, kNone};  ///< Likely to be the nearest.
  bool crossed = false;                          ///< Their cores are likely to cross.
  bool contained = false;  ///< A piece of one is likely to lie inside the other.
  /// How far the solids have moved since these guesses were right.
  float move = std::numeric_limits<float>::infinity();
};

struct PairAnswer {
  PerEnvelope<bool> within{};  ///< Exact.
  /// Right to the tolerance if it is below `measure_below`, and otherwise an upper bound. It agrees
  /// with `within`, and is 0 only in contact.
  double distance = kInfinity;
  bool is_estimate = false;  ///< `distance` is only an upper bound, as the question allowed.
  PairHint learnt;
  bool searched = false;                           ///< False if the hint alone settled it.
  Eigen::Vector3d p_WA = Eigen::Vector3d::Zero();  ///< Nearest points, if `find_points` was set.
  Eigen::Vector3d p_WB = Eigen::Vector3d::Zero();
};

/// Judges A and B as closed sets, shells filled. `trees` poses their trees, in that order.
[[nodiscard]] PairAnswer SearchPair(const PlacedSolid& a, const PlacedSolid& b,
                                    const TreePair& trees, const PairQuestion& question,
                                    const PairHint& hint = {}, bool find_points = false);

}  // namespace nearmiss::exact
