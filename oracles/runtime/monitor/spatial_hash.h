// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <vector>

namespace nearmiss::runtime {

/// Boxes that never move, hashed by the cells of a grid that they reach into.
class SpatialHash {
 public:
  struct Item {
    int id;
    Eigen::AlignedBox3d box;
  };

  SpatialHash() = default;
  SpatialHash(std::vector<Item> items, double cell_size);

  /// Replaces `found` with the id of each box that meets `box`. With room for every item, it
  /// allocates nothing.
  void Find(const Eigen::AlignedBox3d& box, std::vector<int>& found) const;

 private:
  using Index = Eigen::Array<std::int64_t, 3, 1>;
  struct Entry {
    int item;
    Index cell;
  };

  [[nodiscard]] Index CellOf(const Eigen::Vector3d& p) const;
  [[nodiscard]] double CellsIn(const Eigen::AlignedBox3d& box) const;
  [[nodiscard]] std::size_t BucketOf(const Index& cell) const;
  template <class Visit>
  void ForEachCell(const Eigen::AlignedBox3d& box, Visit visit) const;

  std::vector<Item> items_;
  double cell_size_ = 1;
  std::vector<int> large_;  ///< Items that reach into too many cells to list.
  std::vector<std::vector<Entry>> buckets_;
};

}  // namespace nearmiss::runtime
