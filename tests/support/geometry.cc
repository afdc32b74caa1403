#include "tests/support/geometry.h"

#include <numbers>

#include "model/geometry/mesh.h"
#include "model/geometry/pose.h"

namespace nearmiss::test {

Shape At(Geometry geometry, const Eigen::Vector3d& xyz, const Eigen::Vector3d& rpy) {
  return {std::move(geometry), MakePose(xyz, rpy)};
}

Mesh MeshOfTriangles(const std::vector<Eigen::Vector3d>& corners) {
  TriangleMesh soup{corners, {}};
  for (int i = 0; i < std::ssize(corners); i += 3) soup.triangles.push_back({i, i + 1, i + 2});
  return {std::make_shared<TriangleMesh>(Weld(soup)), "test"};
}

Mesh MeshOfBoxes(const std::vector<Shape>& boxes) {
  std::vector<Eigen::Vector3d> corners;
  for (const Shape& box : boxes) {
    const TriangleMesh mesh = Tessellate(std::get<Box>(box.geometry));
    for (const Triangle& triangle : mesh.triangles) {
      for (const int corner : triangle) corners.push_back(box.X_BG * mesh.vertices[corner]);
    }
  }
  return MeshOfTriangles(corners);
}

Mesh MeshCube(double side) { return MeshOfBoxes({At(Box{{side, side, side}})}); }

Cell TwoBodies(const std::vector<Shape>& a, const std::vector<Shape>& b) {
  Cell cell;
  for (int joint = 0; joint < 6; ++joint) {
    Link& link = cell.links.emplace_back();
    link.parent = link.joint = joint;
    link.motion = joint < 3 ? Motion::kSlides : Motion::kTurns;
    link.axis = Eigen::Vector3d::Unit(joint < 3 ? joint : 5 - joint);
    cell.joints.push_back({std::to_string(joint), link.motion, -4, 4});
  }
  cell.bodies = {{"a", BodyKind::kObstacle, 0, kNone, a, a}, {"b", BodyKind::kLink, 6, 0, b, b}};
  cell.pairs = {{0, 1}};
  return cell;
}

Eigen::Isometry3d PoseOfB(const std::vector<double>& q) {
  return MakePose({q[0], q[1], q[2]}, {q[5], q[4], q[3]});
}

Eigen::Vector3d Dice::Direction() {
  std::normal_distribution normal;
  return Eigen::Vector3d{normal(engine_), normal(engine_), normal(engine_)}.normalized();
}

std::vector<double> Dice::Configuration(const Cell& cell) {
  std::vector<double> q;
  q.reserve(cell.joints.size());
  for (const Joint& joint : cell.joints) q.push_back(Between(joint.lower, joint.upper));
  return q;
}

std::vector<double> Dice::Pose(double half, bool aligned) {
  std::vector<double> q(6);
  for (int i = 0; i < 3; ++i) {
    q[i] = aligned ? std::round(8 * Between(-half, half)) / 8 : Between(-half, half);
    q[3 + i] = aligned ? std::numbers::pi / 2 * Below(4) * Below(2) : Between(-3.2, 3.2);
  }
  return q;
}

}  // namespace nearmiss::test
