// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <limits>

#include "oracles/runtime/convex.h"

namespace nearmiss::runtime {

/// How shapes A and B lie, in A's frame G.
struct Proximity {
  double distance = 0;                            ///< Signed: minus the depth if they overlap.
  Eigen::Vector3d p_A = Eigen::Vector3d::Zero();  ///< A's nearest or deepest point.
  Eigen::Vector3d p_B = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();  ///< Moving B along it separates them fastest.
};

/// Lets a search end early, with only a lower bound on the distance.
struct Cutoffs {
  /// Once the distance is known to be above this.
  double apart = std::numeric_limits<double>::infinity();
  /// Once the cores are known to overlap, and the distance to be above this. With minus infinity
  /// no depth is sought, and the cores count as touching.
  double overlapping = std::numeric_limits<double>::infinity();
  bool finds_points = true;  ///< False leaves an overlap's points unset.
};

/// In closed form where there is one, and by GJK and EPA elsewhere. Their result is the gap that
/// some plane proves, so it never overstates the distance, even if they fail to converge.
/// Allocates nothing.
[[nodiscard]] Proximity FindProximity(const Convex& a, const Convex& b,
                                      const Eigen::Isometry3d& X_AB, const Cutoffs& cutoffs = {});

}  // namespace nearmiss::runtime
