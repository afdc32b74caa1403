#pragma once

#include <Eigen/Geometry>
#include <optional>

namespace nearmiss {

/// URDF's convention: roll about x, then pitch about y, then yaw about z, all axes fixed.
[[nodiscard]] inline Eigen::Isometry3d MakePose(const Eigen::Vector3d& xyz,
                                                const Eigen::Vector3d& rpy) {
  Eigen::Isometry3d X = Eigen::Isometry3d::Identity();
  X.translation() = xyz;
  X.linear() = Eigen::AngleAxisd(rpy.z(), Eigen::Vector3d::UnitZ()).matrix() *
               Eigen::AngleAxisd(rpy.y(), Eigen::Vector3d::UnitY()).matrix() *
               Eigen::AngleAxisd(rpy.x(), Eigen::Vector3d::UnitX()).matrix();
  return X;
}

/// Empty unless the quaternion has length 1, to within what a file with two decimals can say.
[[nodiscard]] inline std::optional<Eigen::Isometry3d> MakePose(const Eigen::Vector3d& xyz,
                                                               const Eigen::Quaterniond& rotation) {
  constexpr double kRounding = 0.02;
  if (!(std::abs(rotation.norm() - 1) <= kRounding)) return std::nullopt;
  return Eigen::Isometry3d(Eigen::Translation3d(xyz) * rotation.normalized());
}

}  // namespace nearmiss
