#include "oracles/exact/element_distance.h"

#include <limits>

#include "oracles/exact/cgal/closest_points.h"

namespace nearmiss::exact {
namespace {

// Of the largest coordinate; 90 units of roundoff, where docs/oracle.md derives a need for 40.
constexpr double kRelativeRounding = 1e-14;
// Squares of shorter vectors could underflow.
constexpr double kShortestDirectionSq = 1e-200;

/// The width of the empty slab between the triangles, across `direction`. Whatever the direction,
/// that is a lower bound on their distance.
double Separation(const Corners& a, const Corners& b, const Eigen::Vector3d& direction) {
  const auto shadow = [&](const Corners& c) {
    return std::minmax({direction.dot(c[0]), direction.dot(c[1]), direction.dot(c[2])});
  };
  const auto [low_a, high_a] = shadow(a);
  const auto [low_b, high_b] = shadow(b);
  const double gap = std::max(low_b - high_a, low_a - high_b);
  const double length_sq = direction.squaredNorm();
  return gap > 0 && length_sq > kShortestDirectionSq ? gap / std::sqrt(length_sq) : 0;
}

Eigen::Vector3d Normal(const Corners& c) { return (c[1] - c[0]).cross(c[2] - c[0]); }

}  // namespace

Bracket BracketDistance(const Corners& a, const Corners& b, double enough,
                        const Eigen::Vector3d& direction) {
  // Near the triangles, rounding scales with their size and not with their place in the world.
  const Eigen::Vector3d& origin = a[0];
  const Corners near_a = {Eigen::Vector3d::Zero(), a[1] - origin, a[2] - origin};
  const Corners near_b = {b[0] - origin, b[1] - origin, b[2] - origin};
  Eigen::Vector3d largest = near_a[1].cwiseAbs().cwiseMax(near_a[2].cwiseAbs());
  for (const Eigen::Vector3d& p : near_b) largest = largest.cwiseMax(p.cwiseAbs());
  const double rounding = kRelativeRounding * largest.maxCoeff();

  Bracket bracket{0, std::numeric_limits<double>::infinity(), a[0], b[0]};
  const auto settles = [&](const Eigen::Vector3d& across) {
    bracket.lower = std::max(bracket.lower, Separation(near_a, near_b, across) - rounding);
    return bracket.lower > enough || bracket.upper - bracket.lower < kDistanceTolerance / 2;
  };
  if (settles(direction) || settles(Normal(near_a)) || settles(Normal(near_b))) return bracket;

  double least_sq = bracket.upper;
  ForEachCandidate(near_a, near_b,
                   [&](const PointPair<double>& points, const auto& edge_a, const auto& edge_b) {
                     const Eigen::Vector3d gap = points.on_b - points.on_a;
                     if (gap.squaredNorm() >= least_sq) return false;
                     least_sq = gap.squaredNorm();
                     bracket.upper = std::sqrt(least_sq) + rounding;
                     bracket.p_A = origin + points.on_a;
                     bracket.p_B = origin + points.on_b;
                     // A short gap has a noisy direction; the edges give the same one, cleanly.
                     return settles(gap) || settles(edge_a.cross(edge_b));
                   });
  return bracket;
}

Eigen::Vector3d CommonPoint(const Corners& a, const Corners& b) {
  const auto measure = [](const Corners& x, const Corners& y) {
    return BracketDistance(x, y, std::numeric_limits<double>::infinity(), Eigen::Vector3d::Zero());
  };
  Bracket best = measure(a, b);
  for (const auto& [edges, face] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const Eigen::Vector3d normal = Normal(*face);
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d& from = (*edges)[i];
      const Eigen::Vector3d& to = (*edges)[(i + 1) % 3];
      const double height_from = normal.dot(from - (*face)[0]);
      const double height_to = normal.dot(to - (*face)[0]);
      if (height_from * height_to >= 0) continue;
      const Eigen::Vector3d p = from + height_from / (height_from - height_to) * (to - from);
      if (const Bracket other = measure({p, p, p}, *face); other.upper < best.upper) best = other;
    }
  }
  return best.p_A;
}

}  // namespace nearmiss::exact
