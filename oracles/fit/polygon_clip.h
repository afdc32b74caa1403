#pragma once

#include <Eigen/Geometry>
#include <vector>

namespace nearmiss::fit {

using Polygon = std::vector<Eigen::Vector3d>;

/// The points p with normal.dot(p) <= offset.
struct HalfSpace {
  Eigen::Vector3d normal;
  double offset;

  [[nodiscard]] double Excess(const Eigen::Vector3d& p) const { return normal.dot(p) - offset; }
};

/// The piece of a convex polygon that lies in the half-space.
[[nodiscard]] inline Polygon Clip(const Polygon& polygon, const HalfSpace& keep) {
  Polygon clipped;
  clipped.reserve(polygon.size() + 1);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Eigen::Vector3d& from = polygon[i];
    const Eigen::Vector3d& to = polygon[(i + 1) % polygon.size()];
    const double excess_from = keep.Excess(from);
    const double excess_to = keep.Excess(to);
    if (excess_from <= 0) clipped.push_back(from);
    if ((excess_from < 0 && excess_to > 0) || (excess_from > 0 && excess_to < 0)) {
      clipped.emplace_back(from + excess_from / (excess_from - excess_to) * (to - from));
    }
  }
  return clipped;
}

}  // namespace nearmiss::fit
