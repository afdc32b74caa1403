#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss::exact {

/// X_AB * X_BC. By whole columns, since Eigen's product of the 3 × 3 blocks takes twice as long.
[[nodiscard]] inline Eigen::Isometry3d Compose(const Eigen::Isometry3d& X_AB,
                                               const Eigen::Isometry3d& X_BC) {
  const Eigen::Matrix4d& left = X_AB.matrix();
  Eigen::Isometry3d X_AC;
  for (int j = 0; j < 4; ++j) {
    X_AC.matrix().col(j) =
        left.col(0) * X_BC(0, j) + left.col(1) * X_BC(1, j) + left.col(2) * X_BC(2, j);
  }
  X_AC.matrix().col(3) += left.col(3);
  return X_AC;
}

/// The pose of a link L, given that of its parent P.
[[nodiscard]] Eigen::Isometry3d PlaceLink(const Link& link, std::span<const double> q,
                                          const Eigen::Isometry3d& X_WP);

/// Fills X_WL, which is empty or left from an earlier call for this cell, with every link's pose.
void PlaceLinks(const Cell& cell, std::span<const double> q, std::vector<Eigen::Isometry3d>& X_WL);

}  // namespace nearmiss::exact
