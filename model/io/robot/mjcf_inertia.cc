#include "model/io/robot/mjcf_inertia.h"

#include <cmath>
#include <numbers>

namespace nearmiss {
namespace {

struct MeshMoments {
  double mass = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();
};

/// About `apex`, of the triangles or of the tetrahedra that join them to it. The legacy rule counts
/// every tetrahedron as positive, so its result depends on the apex.
MeshMoments MomentsAbout(const Eigen::Vector3d& apex, const TriangleMesh& mesh,
                         std::string_view rule) {
  const bool is_shell = rule == "shell";
  const double corners = is_shell ? 3 : 4;
  MeshMoments sum;
  for (const auto& [i, j, k] : mesh.triangles) {
    const Eigen::Vector3d a = mesh.vertices[i] - apex;
    const Eigen::Vector3d b = mesh.vertices[j] - apex;
    const Eigen::Vector3d c = mesh.vertices[k] - apex;
    const Eigen::Vector3d normal = (b - a).cross(c - a);
    double mass = is_shell ? normal.norm() / 2 : a.dot(normal) / 6;
    if (rule == "legacy") mass = std::abs(mass);
    const Eigen::Vector3d all = a + b + c;
    Eigen::Matrix3d points;
    points << a, b, c;
    sum.mass += mass;
    sum.first += mass / corners * all;
    sum.second +=
        mass / (corners * (corners + 1)) * (points * points.transpose() + all * all.transpose());
  }
  // A mirrored mesh is wound inside out.
  if (sum.mass < 0) sum = {-sum.mass, -sum.first, -sum.second};
  return sum;
}

/// Jacobi's method, with MuJoCo's pivots and thresholds. Those are absolute, so on a small mesh it
/// stops short of the true axes, and a library's solver would put the primitive elsewhere.
Eigen::Matrix3d PrincipalAxes(const Eigen::Matrix3d& inertia) {
  constexpr double kNegligible = 1e-12;
  constexpr int kMostTurns = 500;
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  const auto along_axes = [&] { return Eigen::Matrix3d(axes.transpose() * inertia * axes); };
  for (int turn = 0; turn < kMostTurns; ++turn) {
    const Eigen::Matrix3d now = along_axes();
    int row = 1;
    int column = 2;
    if (std::abs(now(0, 2)) > std::abs(now(row, column))) row = 0;
    if (std::abs(now(0, 1)) > std::abs(now(row, column))) std::tie(row, column) = std::pair(0, 1);
    if (std::abs(now(row, column)) < kNegligible) break;
    const double cotangent = (now(column, column) - now(row, row)) / (2 * now(row, column));
    const double angle = std::atan2(cotangent >= 0 ? 1 : -1, std::abs(cotangent)) / 2;
    if (std::cos(angle) > 1 - kNegligible) break;
    Eigen::Matrix3d step = Eigen::Matrix3d::Identity();
    step(row, row) = step(column, column) = std::cos(angle);
    step(row, column) = std::sin(angle);
    step(column, row) = -std::sin(angle);
    axes *= step;
  }
  // Quarter turns bring the greatest moment to the front.
  for (const int i : {0, 1, 0}) {
    const Eigen::Matrix3d now = along_axes();
    if (now(i, i) + kNegligible >= now(i + 1, i + 1)) continue;
    axes *= Eigen::AngleAxisd(std::numbers::pi / 2, Eigen::Vector3d::Unit((i + 2) % 3)).matrix();
  }
  return axes;
}

}  // namespace

std::optional<InertiaBox> FindInertiaBox(const TriangleMesh& mesh, std::string_view rule) {
  constexpr double kLeastMass = 1e-15;  // MuJoCo refuses a mesh with less.
  const MeshMoments surface = MomentsAbout(Eigen::Vector3d::Zero(), mesh, "shell");
  if (surface.mass < kLeastMass) return std::nullopt;
  const Eigen::Vector3d middle = surface.first / surface.mass;
  const MeshMoments rough = MomentsAbout(middle, mesh, rule);
  if (rough.mass < kLeastMass) return std::nullopt;

  InertiaBox box{Eigen::Isometry3d::Identity(), {}};
  box.X_MI.translation() = middle + rough.first / rough.mass;
  const MeshMoments central = MomentsAbout(box.X_MI.translation(), mesh, rule);
  const Eigen::Matrix3d R_MI =
      PrincipalAxes(central.second.trace() * Eigen::Matrix3d::Identity() - central.second);
  box.X_MI.linear() = R_MI;
  const Eigen::Matrix3d second_I = R_MI.transpose() * central.second * R_MI;
  box.half_size = (3 * second_I.diagonal() / central.mass).cwiseMax(0).cwiseSqrt();
  return box;
}

}  // namespace nearmiss
