#include "oracles/exact/pair_grid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "model/geometry/rigid_groups.h"
#include "oracles/exact/element_distance.h"

namespace nearmiss::exact {
namespace {

// With one axis and with two. Finer grids take longer to fill, and miss the cache more often.
constexpr std::array<int, PairGrid::kMostAxes> kPointsOnAnAxis = {256, 32};
// Of the most that a step turns a body through. A closer search would not give a better bound.
constexpr double kToleranceOfAStep = 0.25;
// Each takes up to 128 KiB.
constexpr std::size_t kMostGrids = 256;
constexpr double kTurn = 2 * std::numbers::pi;

/// The pose of a link in the frame of one above it.
Eigen::Isometry3d PlaceBelow(const Cell& cell, int ancestor, int link, std::span<const double> q) {
  if (link == ancestor) return Eigen::Isometry3d::Identity();
  return PlaceLink(cell.links[link], q, PlaceBelow(cell, ancestor, cell.links[link].parent, q));
}

}  // namespace

std::vector<std::shared_ptr<const PairGrid>> PairGrid::ForPairs(
    const Cell& cell, std::span<const std::shared_ptr<const Solid>> solids) {
  std::vector<std::shared_ptr<const PairGrid>> grids(cell.pairs.size());
  std::size_t count = 0;
  for (std::size_t index = 0; index < grids.size() && count < kMostGrids; ++index) {
    const Pair& pair = cell.pairs[index];
    // There may be thousands, and few are near a robot's first links.
    if (cell.bodies[pair.a].kind == BodyKind::kObstacle ||
        cell.bodies[pair.b].kind == BodyKind::kObstacle)
      continue;
    std::map<int, std::vector<const Link*>> between;  // By the joint that drives them.
    for (const int link :
         MovingLinksBetween(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link))
      between[cell.links[link].joint].push_back(&cell.links[link]);
    if (between.empty() || between.size() > kMostAxes) continue;
    const int points = kPointsOnAnAxis[between.size() - 1];
    std::vector<Axis> axes;
    double turn = 0;
    for (const auto& [joint, links] : between) {
      const double range = cell.joints[joint].upper - cell.joints[joint].lower;
      const bool repeats = range >= kTurn && std::ranges::all_of(links, [](const Link* link) {
                             return link->motion == Motion::kTurns &&
                                    link->multiplier == std::round(link->multiplier);
                           });
      const double step = repeats ? kTurn / points : range / (points - 1);
      axes.push_back({joint, cell.joints[joint].lower, step, points, repeats});
      for (const Link* link : links)
        turn += link->motion == Motion::kTurns ? std::abs(link->multiplier) * step : 0;
    }
    if (!std::ranges::all_of(axes, [](const Axis& axis) { return std::isnormal(axis.step); }))
      continue;
    const double radius = std::min(solids[pair.a]->tree.radius, solids[pair.b]->tree.radius);
    grids[index] =
        std::make_shared<PairGrid>(pair, solids[pair.a], solids[pair.b], std::move(axes),
                                   std::max(kToleranceOfAStep * turn * radius, kDistanceTolerance));
    ++count;
  }
  return grids;
}

PairGrid::PairGrid(const Pair& pair, std::shared_ptr<const Solid> a, std::shared_ptr<const Solid> b,
                   std::vector<Axis> axes, double tolerance)
    : body_a_(pair.a),
      body_b_(pair.b),
      a_(std::move(a)),
      b_(std::move(b)),
      axes_(std::move(axes)),
      tolerance_(tolerance),
      points_(std::accumulate(axes_.begin(), axes_.end(), 1,
                              [](int count, const Axis& axis) { return count * axis.points; })) {}

// Any point gives a valid bound, so nothing here can make one wrong.
PairGrid::Neighbours PairGrid::Around(std::span<const double> q) const {
  Neighbours neighbours{};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    double place = (q[axis.joint] - axis.first) / axis.step;
    if (axis.repeats) place = (place / axis.points - std::floor(place / axis.points)) * axis.points;
    place = place > 0 ? std::min(place, axis.points - (axis.repeats ? 0.0 : 1.0)) : 0;
    const int below = static_cast<int>(place);
    const int nearer = place - below > 0.5 ? 1 : 0;
    for (std::size_t corner = 0; corner < neighbours.size(); ++corner) {
      const int point = below + (nearer ^ static_cast<int>(corner >> i & 1U));
      neighbours[corner] =
          neighbours[corner] * axis.points + (point < axis.points ? point : point - axis.points);
    }
  }
  __builtin_prefetch(&points_[neighbours.front()].memory);
  __builtin_prefetch(&points_[neighbours.front()].is_searched);
  return neighbours;
}

PairHint PairGrid::HintFrom(const Neighbours& neighbours, const Cell& cell, const RelativePose& now,
                            double rounding, double enough) const {
  PairHint hint;
  for (const int index : std::span(neighbours).first(1U << axes_.size())) {
    Point& point = points_[index];
    if (!point.is_searched.load(std::memory_order_acquire)) {
      const PairMemory memory = Search(cell, index);
      const std::scoped_lock lock(writing_);
      if (!point.is_searched) point.memory = memory;
      point.is_searched = true;
    }
    point.memory.AddTo(hint, now, *a_, *b_, rounding);
    if (hint.lower > enough) break;
  }
  return hint;
}

PairMemory PairGrid::Search(const Cell& cell, int index) const {
  std::vector<double> q(cell.joints.size());
  for (std::size_t i = axes_.size(); i-- > 0; index /= axes_[i].points)
    q[axes_[i].joint] = axes_[i].first + index % axes_[i].points * axes_[i].step;
  const int link_a = cell.bodies[body_a_].link;
  const int link_b = cell.bodies[body_b_].link;
  const int ancestor = CommonAncestor(cell, link_a, link_b);
  const Eigen::Isometry3d X_CA = PlaceBelow(cell, ancestor, link_a, q);  // C is the ancestor.
  const Eigen::Isometry3d X_CB = PlaceBelow(cell, ancestor, link_b, q);
  const PlacedSolid a{*a_, X_CA};
  const PlacedSolid b{*b_, X_CB};
  const TreePair trees(a, b);
  PairHint found =
      SearchPair(a, b, trees, {.measure_below = kInfinity, .tolerance = tolerance_}).learnt;
  found.lower -= 2 * trees.double_slack;
  return {{a, b}, found};
}

}  // namespace nearmiss::exact
