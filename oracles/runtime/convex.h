// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>

#include "oracles/runtime/bounds.h"
#include "oracles/runtime/hull_support.h"

namespace nearmiss::runtime {

/// One shape of a model: the points within `radius` of a convex core. G is the core's own centred
/// frame, and F the moving frame that carries it.
struct Convex {
  /// Spheres and capsules have a point or a segment as their core; a mesh has its convex hull.
  enum class Kind { kSphere, kCapsule, kBox, kCylinder, kHull };

  /// `same_mesh` may give the hull of another shape with the same mesh, to share.
  Convex(const Shape& shape, const Eigen::Isometry3d& X_FB, HullSupport same_mesh = {});

  /// The core's farthest point along a direction, both in G.
  [[nodiscard]] Eigen::Vector3d Support(const Eigen::Vector3d& direction) const;
  [[nodiscard]] bool IsRound() const { return kind == Kind::kSphere || kind == Kind::kCapsule; }

  Kind kind = Kind::kSphere;
  Eigen::Isometry3d X_FG;
  Eigen::Vector3d half = Eigen::Vector3d::Zero();  ///< Of the core's box in G.
  double radius = 0;
  HullSupport hull;            ///< In G.
  CapsuleBound bound_F;        ///< Exact for spheres and capsules.
  double inverse_half_sq = 0;  ///< Of `bound_F`.
};

}  // namespace nearmiss::runtime
