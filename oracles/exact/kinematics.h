#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss::exact {

/// The pose of a link L, given that of its parent P.
[[nodiscard]] Eigen::Isometry3d PlaceLink(const Link& link, std::span<const double> q,
                                          const Eigen::Isometry3d& X_WP);

/// Fills X_WL, which is empty or left from an earlier call for this cell, with every link's pose.
void PlaceLinks(const Cell& cell, std::span<const double> q, std::vector<Eigen::Isometry3d>& X_WL);

/// The rounding that "exact" starts from. It is spelt out, since Eigen may order a sum differently
/// from one use to the next.
[[nodiscard]] inline Eigen::Vector3d PlaceVertex(const Eigen::Isometry3d& X_AB,
                                                 const Eigen::Vector3d& p_B) {
  const auto row = [&](int i) {
    return X_AB(i, 0) * p_B.x() + X_AB(i, 1) * p_B.y() + X_AB(i, 2) * p_B.z() + X_AB(i, 3);
  };
  return {row(0), row(1), row(2)};
}

}  // namespace nearmiss::exact
