// SPDX-License-Identifier: MIT
#include <algorithm>
#include <numbers>

#include "oracles/runtime/minkowski.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/epa.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include "oracles/runtime/polytope_inl.h"

// Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects", 2001.
// The polytope starts from GJK's last simplex, or from a wide tetrahedron of its own where that is
// flat, as it is in aligned poses. Faces that leave the origin outside have negative heights, and
// so are pushed out first.

#ifndef NEARMISS_RUNTIME_EPA_CC
#define NEARMISS_RUNTIME_EPA_CC
namespace nearmiss::runtime {
namespace {

/// For a difference with no depth: a point that the two cores all but share.
Eigen::Vector3d SharedPoint(const Difference& difference) {
  constexpr int kSteps = 32;
  Simplex simplex;
  DifferencePoint nearest = difference.Support(Eigen::Vector3d::UnitX());
  for (int step = 0; step < kSteps && simplex.size < 4 && nearest.w.norm() > kConvergence; ++step) {
    simplex.points[simplex.size++] = difference.Support(-nearest.w);
    nearest = simplex.Reduce();
  }
  return nearest.p_A;
}

/// Where two shapes share an axis, every way out across it is about as short, and the polytope runs
/// out of vertices before it tells them apart. So this searches those directions themselves.
void SearchAcrossAxis(const Difference& difference, const Eigen::Vector3d& axis, Proximity& best) {
  constexpr int kSpokes = 32;
  constexpr int kRounds = 6;
  const Eigen::Vector3d u = axis.unitOrthogonal();
  const Eigen::Vector3d v = axis.cross(u);
  double widest = -std::numeric_limits<double>::infinity();
  double best_angle = 0;
  double step = 2 * std::numbers::pi / kSpokes;
  for (int round = 0; round < kRounds; ++round, step *= 2.0 / kSpokes) {
    const double middle = best_angle;
    for (int spoke = -kSpokes / 2; spoke <= kSpokes / 2; ++spoke) {
      const double angle = middle + spoke * step;
      const Eigen::Vector3d normal = std::cos(angle) * u + std::sin(angle) * v;
      const double gap = -normal.dot(difference.Support(normal).w);
      if (gap > widest) std::tie(widest, best_angle) = std::pair(gap, angle);
      if (gap > best.distance) std::tie(best.distance, best.normal) = std::pair(gap, normal);
    }
  }
}

}  // namespace
}  // namespace nearmiss::runtime
#endif

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

HWY_INLINE SpreadPoint SupportOf(const Difference& difference, const Vec3& direction) {
  const Pose X_AB = Spread(difference.X_AB);
  const Vec3 p_A = Farthest(difference.a, direction);
  return {p_A - Place(X_AB, Farthest(difference.b, Unrotate(X_AB, -direction))), p_A};
}

/// Finds the corners of a wide tetrahedron. If the difference is flat, returns its normal instead.
HWY_INLINE std::optional<Eigen::Vector3d> FindTetrahedron(const Difference& difference,
                                                          std::array<SpreadPoint, 4>& corners) {
  Vec3 direction{Spread(0.36), Spread(0.48), Spread(0.8)};
  const auto along = [&](const Vec3& v) HWY_ATTR { return hn::GetLane(Dot(direction, v)); };
  const auto offset = [&](int i) HWY_ATTR { return corners[i].w - corners[0].w; };
  corners[0] = SupportOf(difference, direction);
  for (int count = 1; count < 4; ++count) {
    if (count == 2) direction = Spread(FirstLane(offset(1)).unitOrthogonal());
    if (count == 3) {
      const Vec3 across = Cross(offset(1), offset(2));
      direction = Scale(Spread(1.0) / Norm(across), across);
    }
    const std::array ends = {count == 1 ? corners[0] : SupportOf(difference, direction),
                             SupportOf(difference, -direction)};
    if (along(ends[0].w - ends[1].w) <= kThinnest) return FirstLane(direction);
    corners[count] = ends[along(ends[0].w + ends[1].w - corners[0].w - corners[0].w) > 0 ? 0 : 1];
  }
  if (along(offset(3)) > 0) std::swap(corners[1], corners[2]);
  return std::nullopt;
}

/// Takes the simplex's corners, unless it is so flat that rounding would decide what a face sees.
HWY_INLINE bool TakeTetrahedron(const Simplex& simplex, std::array<SpreadPoint, 4>& corners) {
  constexpr double kFlattest = 1e-7;  // Of the cube on its longest edge from the first corner.
  if (simplex.size < 4) return false;
  const auto edge = [&](int i) -> Eigen::Vector3d {
    return simplex.points[i].w - simplex.points[0].w;
  };
  const double volume = edge(1).cross(edge(2)).dot(edge(3));
  const double longest_sq =
      std::max({edge(1).squaredNorm(), edge(2).squaredNorm(), edge(3).squaredNorm(), kConvergence});
  if (volume * volume <= kFlattest * kFlattest * longest_sq * longest_sq * longest_sq) return false;
  const int second = volume > 0 ? 2 : 1;
  const std::array order = {0, second, 3 - second, 3};
  for (int i = 0; i < 4; ++i) {
    corners[i] = {Spread(simplex.points[order[i]].w), Spread(simplex.points[order[i]].p_A)};
  }
  return true;
}

Proximity ExpandPolytope(const Difference& difference, double enough, bool finds_points,
                         const Simplex* start) {
  std::array<SpreadPoint, 4> corners;
  const bool has_start = start != nullptr && TakeTetrahedron(*start, corners);
  if (const auto normal = has_start ? std::nullopt : FindTetrahedron(difference, corners)) {
    const Eigen::Vector3d p = SharedPoint(difference);
    return {-std::abs(normal->dot(difference.Support(*normal).w)), p, p, *normal};
  }
  Polytope polytope(corners);
  Proximity best{-kInfinity};
  while (true) {
    const std::size_t face = polytope.LowestFace();
    const double height = polytope.Height(face);
    const Vec3 normal = polytope.Normal(face);
    const SpreadPoint support = SupportOf(difference, normal);
    if (const double gap = -hn::GetLane(Dot(normal, support.w));
        gap > best.distance && height < kInfinity) {
      best.distance = gap;
      best.normal = FirstLane(normal);
    }
    if (best.distance > enough) return best;
    if (height < kInfinity && -best.distance - height <= kConvergence) break;
    if (height < kInfinity && polytope.Expand(support)) continue;
    SearchAcrossAxis(difference, Eigen::Vector3d::UnitZ(), best);
    SearchAcrossAxis(difference, difference.X_AB.linear().col(2), best);
    break;
  }
  if (!finds_points) return best;
  best.p_A = polytope.NearestTo(-best.distance * best.normal).p_A;
  // The polytope lies a little inside a curved side, so the point is moved out to A's own plane.
  best.p_A += best.normal.dot(difference.a.Support(best.normal) - best.p_A) * best.normal;
  best.p_B = best.p_A + best.distance * best.normal;
  return best;
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {

HWY_EXPORT(ExpandPolytope);

Proximity FindPenetration(const Difference& difference, double enough, bool finds_points,
                          const Simplex* start) {
  if (const auto found = FindDepthThroughSide(difference, enough)) return *found;
  return HWY_DYNAMIC_DISPATCH(ExpandPolytope)(difference, enough, finds_points, start);
}

}  // namespace nearmiss::runtime
#endif
