#pragma once

#include <Eigen/Geometry>

namespace nearmiss::exact {

/// The rounding that "exact" starts from. It is spelt out, since Eigen may order a sum differently
/// from one use to the next.
[[nodiscard]] inline Eigen::Vector3d PlaceVertex(const Eigen::Isometry3d& X_AB,
                                                 const Eigen::Vector3d& p_B) {
  const auto row = [&](int i) {
    return X_AB(i, 0) * p_B.x() + X_AB(i, 1) * p_B.y() + X_AB(i, 2) * p_B.z() + X_AB(i, 3);
  };
  return {row(0), row(1), row(2)};
}

}  // namespace nearmiss::exact
