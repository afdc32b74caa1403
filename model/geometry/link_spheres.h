#pragma once

#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// Spheres that ride on a link L of a cell, for questions that come before any checker is built.
struct LinkSpheres {
  int link = 0;
  std::vector<std::pair<Eigen::Vector3d, double>> spheres = {};  ///< Each centre in L, and radius.

  /// `sphere` must be one.
  void Add(const Shape& sphere, double buffer);
};

/// X_WL for each link of the cell.
[[nodiscard]] std::vector<Eigen::Isometry3d> PlaceCellLinks(const Cell& cell,
                                                            std::span<const double> q);

[[nodiscard]] bool SpheresTouch(const LinkSpheres& a, const LinkSpheres& b,
                                const std::vector<Eigen::Isometry3d>& X_WL);

/// Uniform within the joints' limits, and the same at each call.
[[nodiscard]] std::vector<std::vector<double>> SpreadOfPoses(const Cell& cell, int count);

}  // namespace nearmiss
