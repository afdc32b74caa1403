#pragma once

#include <random>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss::test {

Shape At(Geometry geometry, const Eigen::Vector3d& xyz = {0, 0, 0},
         const Eigen::Vector3d& rpy = {0, 0, 0});

/// One welded mesh of these boxes.
Mesh MeshOfBoxes(const std::vector<Shape>& boxes);
Mesh MeshCube(double side);
/// One welded mesh with a triangle for every three points.
Mesh MeshOfTriangles(const std::vector<Eigen::Vector3d>& corners);

/// Body a is fixed. Body b moves by q = (x, y, z, yaw, pitch, roll). Each is its own model.
Cell TwoBodies(const std::vector<Shape>& a, const std::vector<Shape>& b);
inline const std::vector<double> kUnmoved(6, 0.0);
/// The pose of body b, worked out apart from either kinematics.
Eigen::Isometry3d PoseOfB(const std::vector<double>& q);

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  int Below(int count) { return std::uniform_int_distribution(0, count - 1)(engine_); }
  Eigen::Vector3d Point(double half) {
    return {Between(-half, half), Between(-half, half), Between(-half, half)};
  }
  Eigen::Vector3d Direction();
  std::vector<double> Configuration(const Cell& cell);
  /// For TwoBodies. An aligned pose has quarter turns and offsets in eighths, so that faces are
  /// coplanar and edges parallel.
  std::vector<double> Pose(double half, bool aligned);

 private:
  std::mt19937_64 engine_;
};

}  // namespace nearmiss::test
