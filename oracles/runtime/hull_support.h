// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Core>
#include <vector>

namespace nearmiss::runtime {

/// Finds a point set's farthest point along any direction, exactly, without trying them all.
/// Directions are sorted into the cells of a cube's faces, and each cell lists the few points that
/// can win within it.
class HullSupport {
 public:
  HullSupport() = default;
  /// `points` is not empty.
  explicit HullSupport(std::vector<Eigen::Vector3d> points);

  [[nodiscard]] const Eigen::Vector3d& Farthest(const Eigen::Vector3d& direction) const;

 private:
  void AddCell(int face, int row, int column);

  std::vector<Eigen::Vector3d> points_;
  int side_ = 1;  ///< Cells along each edge of the cube.
  std::vector<int> candidates_;
  std::vector<int> starts_ = {0};  ///< Of each cell's candidates.
};

}  // namespace nearmiss::runtime
