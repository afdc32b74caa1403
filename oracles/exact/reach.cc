#include "oracles/exact/reach.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "oracles/exact/cgal/closest_points.h"
#include "oracles/exact/cgal/convex_hull.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/exact/reach.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include "oracles/exact/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

/// The greater of `farthest` and the reach of all that the pack holds.
double Farthest(std::span<const std::vector<BallPack>> levels, std::size_t index,
                const Eigen::Vector3d& point, const Eigen::Vector3d& axis, double farthest) {
  const DoubleTag tag;
  const BallPack& pack = levels.back()[index];
  const Doubles3 along = {hn::Set(tag, axis.x()), hn::Set(tag, axis.y()), hn::Set(tag, axis.z())};
  std::array<double, BallPack::kSize> reaches;
  Doubles most = hn::Set(tag, farthest);
  unsigned promising = 0;
  for (std::size_t first = 0; first < BallPack::kSize; first += hn::Lanes(tag)) {
    Doubles3 offset;
    for (int k = 0; k < 3; ++k)
      offset[k] = hn::Load(tag, &pack.center[k][first]) - hn::Set(tag, point[k]);
    const Doubles station = Dot(offset, along);
    for (int k = 0; k < 3; ++k) offset[k] = hn::NegMulAdd(station, along[k], offset[k]);
    const Doubles reach = hn::Sqrt(Dot(offset, offset)) + hn::Load(tag, &pack.radius[first]);
    hn::StoreU(reach, tag, &reaches[first]);
    most = hn::Max(most, reach);
    promising |= Bits(tag, reach > hn::Set(tag, farthest)) << first;
  }
  const double top = hn::GetLane(hn::MaxOfLanes(tag, most));
  if (levels.size() == 1 || promising == 0) return top;

  const auto descend = [&](std::size_t lane) HWY_ATTR {
    farthest = Farthest(levels.first(levels.size() - 1), index * BallPack::kSize + lane, point,
                        axis, farthest);
  };
  const std::size_t best = std::ranges::find(reaches, top) - reaches.begin();
  descend(best);
  for (promising &= ~(1U << best); promising != 0; promising &= promising - 1) {
    if (reaches[std::countr_zero(promising)] > farthest) descend(std::countr_zero(promising));
  }
  return farthest;
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::exact {
namespace {

struct Ball {
  Eigen::Vector3d center;
  double radius;
};

Eigen::AlignedBox3d ExtentOfCenters(std::span<const Ball> balls) {
  Eigen::AlignedBox3d extent;
  for (const Ball& ball : balls) extent.extend(ball.center);
  return extent;
}

/// Orders the balls so that every aligned run whose length is a power of two is compact.
void Group(std::span<Ball> balls) {
  if (balls.size() <= BallPack::kSize) return;
  Eigen::Index axis = 0;
  ExtentOfCenters(balls).sizes().maxCoeff(&axis);
  const std::size_t half = std::bit_floor(balls.size() - 1);
  std::ranges::sort(balls, {}, [&](const Ball& ball) { return ball.center[axis]; });
  Group(balls.first(half));
  Group(balls.subspan(half));
}

std::vector<BallPack> PackRuns(std::span<const Ball> balls, std::size_t run) {
  std::vector<BallPack> packs;
  for (std::size_t i = 0; i * run < balls.size(); ++i) {
    const auto members = balls.subspan(i * run, std::min(run, balls.size() - i * run));
    Ball bound{ExtentOfCenters(members).center(), 0};
    for (const Ball& ball : members) {
      bound.radius = std::max(bound.radius, (ball.center - bound.center).norm() + ball.radius);
    }
    const std::size_t lane = i % BallPack::kSize;
    if (lane == 0) packs.emplace_back().radius.fill(-std::numeric_limits<double>::infinity());
    for (int k = 0; k < 3; ++k) packs.back().center[k][lane] = bound.center[k];
    packs.back().radius[lane] = bound.radius;
  }
  return packs;
}

}  // namespace

HWY_EXPORT(Farthest);

Reach::Reach(const Solid& solid) {
  std::vector<Ball> balls;
  std::vector<Eigen::Vector3d> corners;
  for (const Element& element : solid.tree.elements) {
    if (element.radius == 0) {
      corners.insert(corners.end(), element.core.begin(), element.core.end());
    } else {
      balls.push_back({element.core[0], element.radius});
      balls.push_back({element.core[1], element.radius});
    }
  }
  const auto as_tuple = [](const Eigen::Vector3d& p) { return std::tuple(p.x(), p.y(), p.z()); };
  std::ranges::sort(corners, {}, as_tuple);
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  for (const Eigen::Vector3d& p : HullVertices(std::move(corners))) balls.push_back({p, 0});
  Group(balls);
  for (std::size_t run = 1; levels_.empty() || levels_.back().size() > 1; run *= BallPack::kSize) {
    levels_.push_back(PackRuns(balls, run));
  }
}

double Reach::From(const Eigen::Vector3d& p_B, const Eigen::Vector3d& axis_B) const {
  return HWY_DYNAMIC_DISPATCH(Farthest)(levels_, 0, p_B, axis_B, 0);
}

double Reach::FromSegment(const Eigen::Vector3d& p_BFrom, const Eigen::Vector3d& p_BTo) const {
  const Eigen::Vector3d along = p_BTo - p_BFrom;
  double farthest = 0;
  for (const BallPack& pack : levels_.front()) {
    for (std::size_t lane = 0; lane < BallPack::kSize; ++lane) {
      const Eigen::Vector3d offset =
          Eigen::Vector3d(pack.center[0][lane], pack.center[1][lane], pack.center[2][lane]) -
          p_BFrom;
      const double share = UnitRatio(offset.dot(along), along.squaredNorm());
      farthest = std::max(farthest, (offset - share * along).norm() + pack.radius[lane]);
    }
  }
  return farthest;
}

}  // namespace nearmiss::exact
#endif
