// SPDX-License-Identifier: MIT
#include "oracles/runtime/minkowski.h"

// If a point of B lies at some depth inside A, then no shorter move separates them. Through a
// cylinder's side, the deepest point is the one nearest to the axis, which GJK finds in the view
// along it.

namespace nearmiss::runtime {
namespace {

std::optional<Proximity> ThroughSideOfFirst(const Convex& a, const Convex& b,
                                            const Eigen::Isometry3d& X_AB, double enough) {
  constexpr int kMostSteps = 12;
  const auto flattened = [](const Eigen::Vector3d& p) { return Eigen::Vector3d(p.x(), p.y(), 0); };
  DifferencePoint nearest{flattened(X_AB.translation()), X_AB.translation()};
  Simplex simplex;
  for (int step = 0; step < kMostSteps && simplex.size < 3; ++step) {
    const double from_axis = nearest.w.norm();
    if (from_axis <= kConvergence) break;
    const Eigen::Vector3d normal = nearest.w / from_axis;
    const Eigen::Vector3d p = X_AB * b.Support(X_AB.linear().transpose() * -normal);
    const double gap = normal.dot(p) - a.half.x();
    Proximity found{gap, nearest.p_A - gap * normal, nearest.p_A, normal};
    if (gap > enough) return found;
    if (step > 0) {  // The first point is only the centre of B's box.
      const double inside_ends = a.half.z() - std::abs(nearest.p_A.z());
      if (from_axis - a.half.x() - gap <= kConvergence) {
        return inside_ends >= std::max(-gap, 0.0) ? std::optional(found) : std::nullopt;
      }
      if (step > 1 && inside_ends < a.half.x() - from_axis) break;
    }
    simplex.points[simplex.size++] = {flattened(p), p};
    nearest = simplex.Reduce();
  }
  return std::nullopt;
}

}  // namespace

std::optional<Proximity> FindDepthThroughSide(const Difference& difference, double enough) {
  const auto& [a, b, X_AB] = difference;
  const auto girth = [](const Convex& shape) {
    return shape.kind == Convex::Kind::kCylinder ? shape.half.x() : 0;
  };
  if (girth(a) >= girth(b)) {
    return girth(a) > 0 ? ThroughSideOfFirst(a, b, X_AB, enough) : std::nullopt;
  }
  const std::optional<Proximity> in_b = ThroughSideOfFirst(b, a, X_AB.inverse(), enough);
  if (!in_b) return std::nullopt;
  return Proximity{in_b->distance, X_AB * in_b->p_B, X_AB * in_b->p_A,
                   X_AB.linear() * -in_b->normal};
}

}  // namespace nearmiss::runtime
