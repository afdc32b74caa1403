// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Core>
#include <array>
#include <memory>
#include <vector>

namespace nearmiss::runtime {

/// Numbers side by side, as many as the widest vector holds.
struct alignas(64) Pack : std::array<double, 8> {
  static constexpr std::size_t kSize = 8;
};

/// Finds a point set's farthest point along any direction, exactly, without trying them all.
/// Directions are sorted into the cells of a cube's faces, and each cell lists the few points that
/// can win within it. Copies share the lists.
class HullSupport {
 public:
  struct Cell {
    int first_pack;
    int count;
  };

  struct Table {
    int side = 1;  ///< Cells along each edge of the cube.
    std::vector<Cell> cells;
    std::vector<std::array<Pack, 3>> packs;  ///< x, y and z. Spare lanes repeat a point.
  };

  HullSupport() = default;
  /// `points` is not empty.
  explicit HullSupport(const std::vector<Eigen::Vector3d>& points);

  [[nodiscard]] Eigen::Vector3d Farthest(const Eigen::Vector3d& direction) const;

  /// Null if it was made without points.
  [[nodiscard]] const Table* table() const { return table_.get(); }

 private:
  std::shared_ptr<const Table> table_;
};

}  // namespace nearmiss::runtime
