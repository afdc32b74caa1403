#pragma once

#include <Eigen/Core>
#include <array>

namespace nearmiss::exact {

using Corners = std::array<Eigen::Vector3d, 3>;

/// The points within `radius` of a triangle, its core. The core may be a segment or a point, which
/// makes capsules and spheres elements too.
struct Element {
  Corners core;
  double radius = 0;
};

}  // namespace nearmiss::exact
