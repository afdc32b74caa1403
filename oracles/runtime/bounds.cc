// SPDX-License-Identifier: MIT
#include "oracles/runtime/bounds.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace nearmiss::runtime {
namespace {

BoxBound BoxAlong(const Eigen::Matrix3d& R_FO, std::span<const Ball> balls) {
  Eigen::AlignedBox3d extent;
  for (const Ball& ball : balls) {
    const Eigen::Array3d center = R_FO.transpose() * ball.center;
    extent.extend(Eigen::AlignedBox3d(center - ball.radius, center + ball.radius));
  }
  BoxBound box{Eigen::Isometry3d::Identity(), extent.sizes() / 2};
  box.X_FO.linear() = R_FO;
  box.X_FO.translation() = R_FO * extent.center();
  return box;
}

Eigen::Matrix3d PrincipalAxes(std::span<const Ball> balls) {
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Ball& ball : balls) mean += ball.center / static_cast<double>(balls.size());
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const Ball& ball : balls) scatter += (ball.center - mean) * (ball.center - mean).transpose();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(scatter);
  // The closed form's vectors can be a little skew; a bound needs a true rotation.
  Eigen::Matrix3d R = solver.eigenvectors();
  R.col(2).normalize();
  R.col(0) = R.col(1).cross(R.col(2)).normalized();
  R.col(1) = R.col(2).cross(R.col(0));
  return R.isUnitary(1e-13) ? R : Eigen::Matrix3d::Identity();
}

CapsuleBound CapsuleAlong(const Eigen::Vector3d& p_Axis, const Eigen::Vector3d& axis,
                          std::span<const Ball> balls) {
  const auto off_axis = [&](const Ball& ball) { return (ball.center - p_Axis).cross(axis).norm(); };
  CapsuleBound capsule;
  for (const Ball& ball : balls) {
    capsule.radius = std::max(capsule.radius, off_axis(ball) + ball.radius);
  }
  // Each end is drawn in as far as its cap still covers every ball.
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const Ball& ball : balls) {
    const double room = capsule.radius - ball.radius;
    const double leeway = std::sqrt(std::max(0.0, room * room - std::pow(off_axis(ball), 2)));
    const double station = (ball.center - p_Axis).dot(axis);
    low = std::min(low, station + leeway);
    high = std::max(high, station - leeway);
  }
  capsule.center = p_Axis + (low + high) / 2 * axis;
  capsule.half = std::max(0.0, high - low) / 2 * axis;
  for (const Ball& ball : balls) {
    capsule.ball_radius =
        std::max(capsule.ball_radius, (ball.center - capsule.center).norm() + ball.radius);
  }
  return capsule;
}

}  // namespace

std::vector<Ball> CoveringBalls(std::span<const Shape> shapes, const Eigen::Isometry3d& X_FB) {
  std::vector<Ball> balls;
  for (const Shape& shape : shapes) {
    const Eigen::Isometry3d X_FG = X_FB * shape.X_BG;
    const auto add = [&](const Eigen::Vector3d& p_G, double radius) {
      balls.push_back({X_FG * p_G, radius});
    };
    std::visit(Overloaded{[&](const Sphere& sphere) {
                            add({0, 0, 0}, sphere.radius);
                          },
                          [&](const Box& box) {
                            const Eigen::AlignedBox3d corners(-box.size / 2, box.size / 2);
                            for (int i = 0; i < 8; ++i) {
                              add(corners.corner(Eigen::AlignedBox3d::CornerType(i)), 0);
                            }
                          },
                          [&](const Mesh& mesh) {
                            for (const Eigen::Vector3d& p : mesh.data->vertices) add(p, 0);
                          },
                          [&](const auto& capsule_or_cylinder) {
                            const auto [radius, length] = capsule_or_cylinder;
                            add({0, 0, -length / 2}, radius);
                            add({0, 0, length / 2}, radius);
                          }},
               shape.geometry);
  }
  return balls;
}

std::vector<Ball> SnugCoveringBalls(std::span<const Shape> shapes, const Eigen::Isometry3d& X_FB) {
  constexpr int kSides = 32;
  std::vector<Ball> balls;
  for (const Shape& shape : shapes) {
    const auto* cylinder = std::get_if<Cylinder>(&shape.geometry);
    if (cylinder == nullptr) {
      std::ranges::copy(CoveringBalls({&shape, 1}, X_FB), std::back_inserter(balls));
      continue;
    }
    // The corners of a prism whose sides touch it.
    const double radius = cylinder->radius / std::cos(std::numbers::pi / kSides);
    for (int side = 0; side < kSides; ++side) {
      const double angle = 2 * std::numbers::pi * side / kSides;
      for (const double z : {-cylinder->length / 2, cylinder->length / 2}) {
        const Eigen::Vector3d p_G(radius * std::cos(angle), radius * std::sin(angle), z);
        balls.push_back({X_FB * (shape.X_BG * p_G)});
      }
    }
  }
  return balls;
}

BoxBound EnclosingBox(std::span<const Ball> balls) {
  const BoxBound aligned = BoxAlong(Eigen::Matrix3d::Identity(), balls);
  const BoxBound principal = BoxAlong(PrincipalAxes(balls), balls);
  const auto area = [](const Eigen::Vector3d& h) {
    return h.dot(Eigen::Vector3d(h[1], h[2], h[0]));
  };
  return area(principal.half) < area(aligned.half) ? principal : aligned;
}

CapsuleBound EnclosingCapsule(std::span<const Ball> balls) {
  std::vector<CapsuleBound> candidates;
  for (const Eigen::Matrix3d& R : {Eigen::Matrix3d::Identity().eval(), PrincipalAxes(balls)}) {
    const Eigen::Vector3d center = BoxAlong(R, balls).X_FO.translation();
    for (int axis = 0; axis < 3; ++axis)
      candidates.push_back(CapsuleAlong(center, R.col(axis), balls));
  }
  return *std::ranges::min_element(candidates, {}, Volume);
}

double Volume(const CapsuleBound& capsule) {
  const double r = capsule.radius;
  return std::numbers::pi * r * r * (2 * capsule.half.norm() + 4 * r / 3);
}

}  // namespace nearmiss::runtime
