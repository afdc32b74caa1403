// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss::runtime {

struct Ball {
  Eigen::Vector3d center;
  double radius = 0;
};

/// The points within `radius` of the segment from `center - half` to `center + half`.
struct CapsuleBound {
  Eigen::Vector3d center = Eigen::Vector3d::Zero();
  Eigen::Vector3d half = Eigen::Vector3d::Zero();
  double radius = 0;
  double ball_radius = 0;  ///< The contents also lie within this of `center`.
};

struct BoxBound {
  Eigen::Isometry3d X_FO;  ///< O is the box's centred frame, and F the contents'.
  Eigen::Vector3d half;
};

/// Balls whose convex hull holds the shapes, in frame F.
[[nodiscard]] std::vector<Ball> CoveringBalls(std::span<const Shape> shapes,
                                              const Eigen::Isometry3d& X_FB);

/// The same, but closer around a cylinder's rims, at the price of more balls.
[[nodiscard]] std::vector<Ball> SnugCoveringBalls(std::span<const Shape> shapes,
                                                  const Eigen::Isometry3d& X_FB);

// Snug, though not the least possible. `balls` is not empty.
[[nodiscard]] BoxBound EnclosingBox(std::span<const Ball> balls);
[[nodiscard]] CapsuleBound EnclosingCapsule(std::span<const Ball> balls);

[[nodiscard]] double Volume(const CapsuleBound& capsule);

}  // namespace nearmiss::runtime
