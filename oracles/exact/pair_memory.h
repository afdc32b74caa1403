#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "oracles/exact/pair_search.h"

namespace nearmiss::exact {

/// How solid A lies to solid B, in frames that are centred on their trees.
struct RelativePose {
  RelativePose() = default;
  RelativePose(const PlacedSolid& a, const PlacedSolid& b)
      : R_BA(b.X_WB.linear().transpose() * a.X_WB.linear()),
        p_BA(b.X_WB.linear().transpose() *
             (a.X_WB * a.solid.tree.p_BCenter - b.X_WB * b.solid.tree.p_BCenter)) {}

  Eigen::Matrix3d R_BA;
  Eigen::Vector3d p_BA;
};

/// What a search of a pair found, and where.
struct PairMemory {
  RelativePose pose;
  PairHint found;  ///< Its bound is less the rounding of that pose.

  /// Improves a hint for another pose. The distance has shrunk by no more than either solid has
  /// moved against the other. `rounding` is that of the new pose.
  void AddTo(PairHint& hint, const RelativePose& now, const Solid& a, const Solid& b,
             double rounding) const {
    // Of a solid's radius. After a larger move, the elements that were nearest are a poor guess.
    constexpr double kSmallMove = 0.2;
    // The difference of two rotations stretches no vector by more than this.
    const double turn = (now.R_BA - pose.R_BA).norm() / std::numbers::sqrt2;
    const Eigen::Vector3d shift_in_a =
        now.R_BA.transpose() * now.p_BA - pose.R_BA.transpose() * pose.p_BA;
    const double move = std::min((now.p_BA - pose.p_BA).norm() + turn * a.tree.radius,
                                 shift_in_a.norm() + turn * b.tree.radius);
    hint.lower = std::max(hint.lower, found.lower - move - rounding);
    if (move >= hint.move) return;
    hint.move = static_cast<float>(move);
    if (move < kSmallMove * a.tree.radius) hint.elements = found.elements;
    hint.crossed = found.crossed;
    hint.contained = found.contained && move < a.tree.radius;
  }
};

}  // namespace nearmiss::exact
