#pragma once

#include <Eigen/Geometry>
#include <array>
#include <numbers>

namespace nearmiss::exact {

using Corners = std::array<Eigen::Vector3d, 3>;

/// The points within `radius` of a triangle, its core. The core may be a segment or a point, which
/// makes capsules and spheres elements too.
struct Element {
  Corners core;
  double radius = 0;

  /// For a triangle, a sphere or a capsule.
  [[nodiscard]] double Area() const {
    const auto& [a, b, c] = core;
    return (b - a).cross(c - a).norm() / 2 +
           2 * std::numbers::pi * radius * ((b - a).norm() + 2 * radius);
  }
};

}  // namespace nearmiss::exact
