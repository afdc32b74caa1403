// SPDX-License-Identifier: MIT
#include "oracles/runtime/convex.h"

#include <cmath>

namespace nearmiss::runtime {

Convex::Convex(const Shape& shape, const Eigen::Isometry3d& X_FB, HullSupport same_mesh)
    : X_FG(X_FB * shape.X_BG), hull(std::move(same_mesh)) {
  const auto take_hull = [&](const Mesh& mesh) {
    kind = Kind::kHull;
    const Shape unplaced{mesh};
    const BoxBound box = EnclosingBox(CoveringBalls({&unplaced, 1}, Eigen::Isometry3d::Identity()));
    X_FG = X_FG * box.X_FO;
    half = box.half;
    if (hull.table() != nullptr) return;
    const Eigen::Isometry3d X_OM = box.X_FO.inverse();
    std::vector<Eigen::Vector3d> vertices = mesh.data->vertices;
    for (Eigen::Vector3d& p : vertices) p = X_OM * p;
    hull = HullSupport(vertices);
  };
  std::visit(Overloaded{[&](const Sphere& sphere) { radius = sphere.radius; },
                        [&](const Capsule& capsule) {
                          kind = Kind::kCapsule;
                          half.z() = capsule.length / 2;
                          radius = capsule.radius;
                        },
                        [&](const Box& box) {
                          kind = Kind::kBox;
                          half = box.size / 2;
                        },
                        [&](const Cylinder& cylinder) {
                          kind = Kind::kCylinder;
                          half = {cylinder.radius, cylinder.radius, cylinder.length / 2};
                        },
                        take_hull},
             shape.geometry);
  bound_F = IsRound()
                ? CapsuleBound{X_FG.translation(), X_FG.linear() * half, radius, half.z() + radius}
                : EnclosingCapsule(SnugCoveringBalls({&shape, 1}, X_FB));
  inverse_half_sq = 1 / std::max(bound_F.half.squaredNorm(), 1e-200);
}

Eigen::Vector3d Convex::Support(const Eigen::Vector3d& direction) const {
  if (kind == Kind::kHull) return hull.Farthest(direction);
  const double z = std::copysign(half.z(), direction.z());
  if (kind != Kind::kCylinder) {
    return {std::copysign(half.x(), direction.x()), std::copysign(half.y(), direction.y()), z};
  }
  const double across = std::sqrt(direction.x() * direction.x() + direction.y() * direction.y());
  const double scale = across > 1e-150 ? half.x() / across : 0;
  return {scale * direction.x(), scale * direction.y(), z};
}

}  // namespace nearmiss::runtime
