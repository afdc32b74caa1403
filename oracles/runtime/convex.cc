// SPDX-License-Identifier: MIT
#include "oracles/runtime/convex.h"

#include <cmath>

namespace nearmiss::runtime {

Convex::Convex(const Shape& shape, const Eigen::Isometry3d& X_FB) : X_FG(X_FB * shape.X_BG) {
  const auto take_hull = [&](const Mesh& mesh) {
    kind = Kind::kHull;
    const Shape unplaced{mesh};
    const BoxBound box = EnclosingBox(CoveringBalls({&unplaced, 1}, Eigen::Isometry3d::Identity()));
    X_FG = X_FG * box.X_FO;
    half = box.half;
    const Eigen::Isometry3d X_OM = box.X_FO.inverse();
    std::vector<Eigen::Vector3d> vertices = mesh.data->vertices;
    for (Eigen::Vector3d& p : vertices) p = X_OM * p;
    hull = HullSupport(std::move(vertices));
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
                : EnclosingCapsule(CoveringBalls({&shape, 1}, X_FB));
}

Eigen::Vector3d Convex::Support(const Eigen::Vector3d& direction) const {
  if (kind == Kind::kHull) return hull.Farthest(direction);
  Eigen::Vector3d p(std::copysign(half.x(), direction.x()), std::copysign(half.y(), direction.y()),
                    std::copysign(half.z(), direction.z()));
  if (kind == Kind::kCylinder) {
    const double across = direction.head<2>().norm();
    p.head<2>() = (across > 1e-150 ? half.x() / across : 0) * direction.head<2>();
  }
  return p;
}

}  // namespace nearmiss::runtime
