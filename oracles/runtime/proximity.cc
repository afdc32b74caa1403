// SPDX-License-Identifier: MIT
#include "oracles/runtime/proximity.h"

#include <algorithm>
#include <cmath>

#include "oracles/runtime/minkowski.h"

namespace nearmiss::runtime {
namespace {

using Kind = Convex::Kind;

// Metres. A shorter gap has no direction to speak of.
constexpr double kShortestGap = 1e-12;

double ClampedRatio(double numerator, double denominator) {
  return denominator > 0 ? std::clamp(numerator / denominator, -1.0, 1.0) : 0;
}

Proximity BetweenSegments(const Convex& a, const Convex& b, const Eigen::Isometry3d& X_AB) {
  const Eigen::Vector3d& u = a.half;
  const Eigen::Vector3d v = X_AB.linear() * b.half;
  const Eigen::Vector3d w = X_AB.translation();
  const Eigen::Vector3d across = u.cross(v);
  double s = ClampedRatio(w.cross(v).dot(across), across.squaredNorm());
  const double t = ClampedRatio((s * u - w).dot(v), v.squaredNorm());
  s = ClampedRatio((w + t * v).dot(u), u.squaredNorm());
  Proximity result{0, s * u, w + t * v};
  result.distance = (result.p_B - result.p_A).norm();
  if (result.distance > kShortestGap) {
    result.normal = (result.p_B - result.p_A) / result.distance;
  } else if (across.norm() > kShortestGap) {
    result.normal = across.normalized();
  } else if (!u.isZero(0) || !v.isZero(0)) {
    result.normal = (u.isZero(0) ? v : u).unitOrthogonal();
  }
  return result;
}

Proximity BoxToPoint(const Eigen::Vector3d& half, const Eigen::Vector3d& p) {
  Proximity result{0, p.cwiseMin(half).cwiseMax(-half), p};
  Eigen::Index axis = 0;
  result.distance = (p.cwiseAbs() - half).maxCoeff(&axis);
  if (result.distance > kShortestGap) {
    result.distance = (p - result.p_A).norm();
    result.normal = (p - result.p_A) / result.distance;
  } else {
    result.normal = std::copysign(1.0, p[axis]) * Eigen::Vector3d::Unit(axis);
    result.p_A[axis] = std::copysign(half[axis], p[axis]);
  }
  return result;
}

/// In the plane through its axis and the point, a cylinder is a box.
Proximity CylinderToPoint(const Eigen::Vector3d& half, const Eigen::Vector3d& p) {
  const double radial = p.head<2>().norm();
  const Eigen::Vector3d outward = radial > kShortestGap
                                      ? Eigen::Vector3d(p.x() / radial, p.y() / radial, 0)
                                      : Eigen::Vector3d::UnitX();
  const Proximity flat =
      BoxToPoint({half.x(), std::numeric_limits<double>::infinity(), half.z()}, {radial, 0, p.z()});
  const auto unfold = [&](const Eigen::Vector3d& v) -> Eigen::Vector3d {
    return v.x() * outward + v.z() * Eigen::Vector3d::UnitZ();
  };
  return {flat.distance, unfold(flat.p_A), p, unfold(flat.normal)};
}

bool HasPointFormula(const Convex& shape) {
  return shape.kind == Kind::kBox || shape.kind == Kind::kCylinder;
}

Proximity BetweenCores(const Convex& a, const Convex& b, const Eigen::Isometry3d& X_AB,
                       const Cutoffs& cutoffs) {
  if (a.IsRound() && b.IsRound()) return BetweenSegments(a, b, X_AB);
  if (HasPointFormula(a) && b.kind == Kind::kSphere) {
    return (a.kind == Kind::kBox ? BoxToPoint : CylinderToPoint)(a.half, X_AB.translation());
  }
  if (a.kind == Kind::kSphere && HasPointFormula(b)) {
    const Proximity in_b = BetweenCores(b, a, X_AB.inverse(), cutoffs);
    return {in_b.distance, X_AB * in_b.p_B, X_AB * in_b.p_A, X_AB.linear() * -in_b.normal};
  }
  const Difference difference{a, b, X_AB};
  Simplex simplex;
  if (const auto apart = FindSeparation(difference, cutoffs.apart, &simplex)) return *apart;
  if (std::isinf(cutoffs.overlapping) && cutoffs.overlapping < 0) return {};
  return FindPenetration(difference, cutoffs.overlapping, cutoffs.finds_points, &simplex);
}

}  // namespace

Proximity FindProximity(const Convex& a, const Convex& b, const Eigen::Isometry3d& X_AB,
                        const Cutoffs& cutoffs) {
  const double radii = a.radius + b.radius;
  const Cutoffs of_cores{cutoffs.apart + radii, cutoffs.overlapping + radii, cutoffs.finds_points};
  return WithRadii(BetweenCores(a, b, X_AB, of_cores), a, b);
}

}  // namespace nearmiss::runtime
