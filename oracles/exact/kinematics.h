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

}  // namespace nearmiss::exact
