#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/exact/pair_memory.h"

namespace nearmiss::exact {

/// Searches of one pair at the points of a grid over the one or two joints that move its bodies
/// against each other. Such pairs are near in most configurations, and a neighbouring point mostly
/// settles them.
///
/// A point is searched when it is first needed, and its result depends on nothing else. So threads
/// may share a grid, and answers do not depend on what was asked before.
class PairGrid {
 public:
  /// For each of the cell's pairs a grid, or null. `solids` has one for each body.
  [[nodiscard]] static std::vector<std::shared_ptr<const PairGrid>> ForPairs(
      const Cell& cell, std::span<const std::shared_ptr<const Solid>> solids);

  /// One joint's values.
  struct Axis {
    int joint;
    double first;
    double step;
    int points;
    bool repeats;  ///< The points span one turn, after which the pair lies as it did.
  };

  PairGrid(const Pair& pair, std::shared_ptr<const Solid> a, std::shared_ptr<const Solid> b,
           std::vector<Axis> axes, double tolerance);

  // A grid over three joints that is fine enough to help would take millions of samples to repay.
  static constexpr std::size_t kMostAxes = 2;

  /// The points around a configuration, the nearest first.
  using Neighbours = std::array<int, 1U << kMostAxes>;

  /// It starts to fetch the nearest from memory, so do other work before `HintFrom`.
  [[nodiscard]] Neighbours Around(std::span<const double> q) const;

  /// What some points say of the pair, which lies as `now`. It stops at a bound above `enough`.
  /// `rounding` is that of `now`.
  [[nodiscard]] PairHint HintFrom(const Neighbours& neighbours, const Cell& cell,
                                  const RelativePose& now, double rounding, double enough) const;

 private:
  struct alignas(64) Point {
    PairMemory memory;
    std::atomic<bool> is_searched;
  };

  [[nodiscard]] PairMemory Search(const Cell& cell, int index) const;

  int body_a_;
  int body_b_;
  std::shared_ptr<const Solid> a_;
  std::shared_ptr<const Solid> b_;
  std::vector<Axis> axes_;
  double tolerance_;
  mutable std::mutex writing_;
  mutable std::vector<Point> points_;
};

}  // namespace nearmiss::exact
