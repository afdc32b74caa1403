// SPDX-License-Identifier: MIT
#include "oracles/runtime/hull_support.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/hull_support.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include "oracles/runtime/support_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

void FindFarthest(const HullSupport::Table& table, const Eigen::Vector3d& direction,
                  Eigen::Vector3d& farthest) {
  const auto [x, y, z] = FarthestOfHull(table, Spread(direction));
  farthest = {x, y, z};
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {
namespace {

// More would shorten the lists, but push them out of the cache.
constexpr unsigned kMostCellsAlongAnEdge = 8;
// A crowded cell is sifted again in squares down to this share of its width.
constexpr double kFinestSifting = 1.0 / 8;

/// The directions through a square on one face of the cube, whose faces span [-1, 1].
struct Window {
  int face;
  double top;
  double left;
  double width;

  [[nodiscard]] Window Quarter(int which) const {
    return {face, top + (which < 2 ? 0 : width / 2), left + (which % 2 == 0 ? 0 : width / 2),
            width / 2};
  }
};

class TableBuilder {
 public:
  explicit TableBuilder(const std::vector<Eigen::Vector3d>& points) : points_(points) {
    const auto wanted = static_cast<unsigned>(std::sqrt(points.size()) / 2);
    table_.side = static_cast<int>(std::bit_ceil(std::clamp(wanted, 1U, kMostCellsAlongAnEdge)));
    table_.cells.resize(6 * table_.side * table_.side);
    std::vector<int> all(points.size());
    std::iota(all.begin(), all.end(), 0);
    for (int face = 0; face < 6; ++face) AddCells({face, -1, -1, 2}, all);
  }

  [[nodiscard]] HullSupport::Table Take() { return std::move(table_); }

 private:
  /// A point that is no farther than another along all four corners is no farther in between.
  [[nodiscard]] std::vector<int> Undominated(const Window& window,
                                             const std::vector<int>& candidates) const {
    const int axis = window.face / 2;
    Eigen::Matrix<double, 4, 3> corners;
    for (int corner = 0; corner < 4; ++corner) {
      corners(corner, axis) = window.face % 2 == 0 ? 1 : -1;
      corners(corner, (axis + 1) % 3) = window.top + (corner < 2 ? 0 : window.width);
      corners(corner, (axis + 2) % 3) = window.left + (corner % 2 == 0 ? 0 : window.width);
    }
    std::vector<std::pair<Eigen::Array4d, int>> ranked;
    ranked.reserve(candidates.size());
    for (const int index : candidates) ranked.emplace_back(corners * points_[index], index);
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return -entry.first.sum(); });
    // The leaders do nearly all the ruling out, and asking only them keeps this linear.
    constexpr std::size_t kLeaders = 32;
    std::vector<Eigen::Array4d> leaders;
    std::vector<int> kept;
    for (const auto& entry : ranked) {
      const auto dominates = [&](const Eigen::Array4d& top) { return (entry.first <= top).all(); };
      if (std::ranges::any_of(leaders, dominates)) continue;
      if (leaders.size() < kLeaders) leaders.push_back(entry.first);
      kept.push_back(entry.second);
    }
    return kept;
  }

  /// Appends every candidate that may win somewhere in the window.
  void Sift(const Window& window, const std::vector<int>& candidates,
            std::vector<int>& winners) const {
    const std::vector<int> kept = Undominated(window, candidates);
    if (kept.size() <= Pack::kSize / 2 || window.width <= kFinestSifting * 2 / table_.side) {
      winners.insert(winners.end(), kept.begin(), kept.end());
      return;
    }
    for (int which = 0; which < 4; ++which) Sift(window.Quarter(which), kept, winners);
  }

  void AddCells(const Window& window, const std::vector<int>& candidates) {
    std::vector<int> kept = Undominated(window, candidates);
    if (window.width * table_.side > 2) {
      for (int which = 0; which < 4; ++which) AddCells(window.Quarter(which), kept);
      return;
    }
    if (kept.size() > Pack::kSize) {
      Sift(window, std::exchange(kept, {}), kept);
      std::ranges::sort(kept);
      kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    }
    const auto step = [&](double place) { return static_cast<int>((place + 1) / window.width); };
    table_.cells[(window.face * table_.side + step(window.top)) * table_.side + step(window.left)] =
        {static_cast<int>(table_.packs.size()), static_cast<int>(kept.size())};
    for (std::size_t first = 0; first < kept.size(); first += Pack::kSize) {
      std::array<Pack, 3>& pack = table_.packs.emplace_back();
      for (std::size_t lane = 0; lane < Pack::kSize; ++lane) {
        const Eigen::Vector3d& p = points_[kept[std::min(first + lane, kept.size() - 1)]];
        for (int axis = 0; axis < 3; ++axis) pack[axis][lane] = p[axis];
      }
    }
  }

  const std::vector<Eigen::Vector3d>& points_;
  HullSupport::Table table_;
};

}  // namespace

HWY_EXPORT(FindFarthest);

HullSupport::HullSupport(const std::vector<Eigen::Vector3d>& points)
    : table_(std::make_shared<Table>(TableBuilder(points).Take())) {}

Eigen::Vector3d HullSupport::Farthest(const Eigen::Vector3d& direction) const {
  Eigen::Vector3d farthest;
  HWY_DYNAMIC_DISPATCH(FindFarthest)(*table_, direction, farthest);
  return farthest;
}

}  // namespace nearmiss::runtime
#endif
