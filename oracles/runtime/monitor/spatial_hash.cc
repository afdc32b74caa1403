// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/spatial_hash.h"

#include <bit>

// Teschner and others, "Optimized spatial hashing for collision detection of deformable objects",
// 2003.

namespace nearmiss::runtime {
namespace {

constexpr double kMostCellsOfAnItem = 64;
// Cells further out count as the last, so that an index always fits.
constexpr double kLastCell = 1e15;

}  // namespace

SpatialHash::Index SpatialHash::CellOf(const Eigen::Vector3d& p) const {
  return (p.array() / cell_size_).floor().min(kLastCell).max(-kLastCell).cast<std::int64_t>();
}

double SpatialHash::CellsIn(const Eigen::AlignedBox3d& box) const {
  return (CellOf(box.max()) - CellOf(box.min()) + 1).cast<double>().prod();
}

std::size_t SpatialHash::BucketOf(const Index& cell) const {
  const auto coordinate = [&](int axis) { return static_cast<std::uint64_t>(cell[axis]); };
  return (coordinate(0) * 73856093U ^ coordinate(1) * 19349663U ^ coordinate(2) * 83492791U) &
         (buckets_.size() - 1);
}

template <class Visit>
void SpatialHash::ForEachCell(const Eigen::AlignedBox3d& box, Visit visit) const {
  const Index low = CellOf(box.min());
  const Index high = CellOf(box.max());
  for (std::int64_t x = low.x(); x <= high.x(); ++x) {
    for (std::int64_t y = low.y(); y <= high.y(); ++y) {
      for (std::int64_t z = low.z(); z <= high.z(); ++z) visit(Index(x, y, z));
    }
  }
}

SpatialHash::SpatialHash(std::vector<Item> items, double cell_size)
    : items_(std::move(items)), cell_size_(cell_size), buckets_(std::bit_ceil(8 * items_.size())) {
  for (int item = 0; item < std::ssize(items_); ++item) {
    if (CellsIn(items_[item].box) > kMostCellsOfAnItem) {
      large_.push_back(item);
      continue;
    }
    ForEachCell(items_[item].box, [&](const Index& cell) {
      buckets_[BucketOf(cell)].push_back({item, cell});
    });
  }
}

void SpatialHash::Find(const Eigen::AlignedBox3d& box, std::vector<int>& found) const {
  found.clear();
  const auto offer = [&](const Item& item) {
    if (item.box.intersects(box)) found.push_back(item.id);
  };
  if (CellsIn(box) > static_cast<double>(items_.size())) {
    for (const Item& item : items_) offer(item);
    return;
  }
  for (const int item : large_) offer(items_[item]);
  ForEachCell(box, [&](const Index& cell) {
    for (const Entry& entry : buckets_[BucketOf(cell)]) {
      const Item& item = items_[entry.item];
      // Only the first cell that the two boxes share reports the item.
      if ((entry.cell == cell).all() &&
          (CellOf(item.box.min().cwiseMax(box.min())) == cell).all()) {
        offer(item);
      }
    }
  });
}

}  // namespace nearmiss::runtime
