#include "harness/judge/display.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <map>

#include "base/transformed.h"

namespace nearmiss {
namespace {

// Some 3 MB of a report.
constexpr std::size_t kTriangleBudget = 150'000;
// Of a mesh's size. Simplifying stops here, and only then goes on without regard to topology.
constexpr float kCarefulError = 0.01F;

using MeshNumbers = std::map<const TriangleMesh*, int>;

DisplayMesh Simplify(const TriangleMesh& mesh, std::size_t most_triangles) {
  DisplayMesh display;
  for (const Eigen::Vector3d& p : mesh.vertices) {
    for (const double coordinate : p) display.vertices.push_back(static_cast<float>(coordinate));
  }
  std::vector<std::uint32_t>& indices = display.triangles;
  for (const Triangle& triangle : mesh.triangles)
    indices.insert(indices.end(), triangle.begin(), triangle.end());
  constexpr std::size_t kStride = 3 * sizeof(float);
  const std::size_t target = 3 * most_triangles;
  if (indices.size() <= target) return display;

  indices.resize(meshopt_simplify(indices.data(), indices.data(), indices.size(),
                                  display.vertices.data(), mesh.vertices.size(), kStride, target,
                                  kCarefulError, 0, nullptr));
  if (indices.size() > target + target / 4) {
    indices.resize(meshopt_simplifySloppy(indices.data(), indices.data(), indices.size(),
                                          display.vertices.data(), mesh.vertices.size(), kStride,
                                          target, 1, nullptr));
  }
  display.vertices.resize(3 * meshopt_optimizeVertexFetch(display.vertices.data(), indices.data(),
                                                          indices.size(), display.vertices.data(),
                                                          mesh.vertices.size(), kStride));
  return display;
}

/// The most triangles that any one mesh may keep, so that small meshes stay whole.
std::size_t LargestShare(const std::vector<const TriangleMesh*>& meshes) {
  std::vector<std::size_t> sizes =
      Transformed(meshes, [](const TriangleMesh* mesh) { return mesh->triangles.size(); });
  std::ranges::sort(sizes);
  std::size_t left = kTriangleBudget;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::size_t share = left / (sizes.size() - i);
    if (sizes[i] > share) return std::max<std::size_t>(share, 12);
    left -= sizes[i];
  }
  return kTriangleBudget;
}

std::vector<DisplayShape> ToDisplay(const std::vector<Shape>& shapes, MeshNumbers& numbers,
                                    std::vector<const TriangleMesh*>& meshes) {
  const auto describe =
      Overloaded{[](const Sphere& s) {
                   return DisplayShape{"sphere", {s.radius, 0, 0}};
                 },
                 [](const Capsule& c) {
                   return DisplayShape{"capsule", {c.radius, c.length, 0}};
                 },
                 [](const Cylinder& c) {
                   return DisplayShape{"cylinder", {c.radius, c.length, 0}};
                 },
                 [](const Box& b) {
                   return DisplayShape{"box", {b.size.x(), b.size.y(), b.size.z()}};
                 },
                 [&](const Mesh& mesh) {
                   const auto [entry, is_new] = numbers.try_emplace(mesh.data.get(), meshes.size());
                   if (is_new) meshes.push_back(mesh.data.get());
                   return DisplayShape{"mesh", {}, entry->second};
                 }};
  std::vector<DisplayShape> display;
  display.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    display.emplace_back(std::visit(describe, shape.geometry)).pose = ToPoseRecord(shape.X_BG);
  }
  return display;
}

}  // namespace

PoseRecord ToPoseRecord(const Eigen::Isometry3d& X) {
  const Eigen::Vector3d p = X.translation();
  const Eigen::Quaterniond turn(X.linear());
  return {p.x(), p.y(), p.z(), turn.x(), turn.y(), turn.z(), turn.w()};
}

void AddDisplay(const Cell& cell, std::span<const Eigen::Isometry3d> X_WL, PartRecord& record) {
  MeshNumbers numbers;
  std::vector<const TriangleMesh*> meshes;
  for (std::size_t i = 0; i < cell.bodies.size(); ++i) {
    const Body& body = cell.bodies[i];
    record.cell.bodies[i].pose = ToPoseRecord(X_WL[body.link]);
    record.cell.bodies[i].truth = ToDisplay(body.truth, numbers, meshes);
    record.cell.bodies[i].model = ToDisplay(body.model, numbers, meshes);
  }
  const std::size_t share = LargestShare(meshes);
  for (const TriangleMesh* mesh : meshes) record.cell.meshes.push_back(Simplify(*mesh, share));
}

}  // namespace nearmiss
