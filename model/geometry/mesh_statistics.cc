#include "model/geometry/mesh_statistics.h"

#include <algorithm>
#include <map>

#include "model/geometry/mesh.h"

namespace nearmiss {
namespace {

// A component this much smaller across than the largest is a fragment.
constexpr double kSpeckRatio = 0.02;

std::vector<DetachedFragment> FindFragments(const Mesh& mesh,
                                            const std::vector<Component>& components) {
  std::vector<Eigen::AlignedBox3d> extents(components.size());
  double largest = 0;
  for (std::size_t i = 0; i < components.size(); ++i) {
    for (const int triangle : components[i].triangles) {
      for (const int corner : mesh.data->triangles[triangle])
        extents[i].extend(mesh.data->vertices[corner]);
    }
    largest = std::max(largest, extents[i].diagonal().norm());
  }
  Eigen::AlignedBox3d rest;
  for (const Eigen::AlignedBox3d& extent : extents) {
    if (extent.diagonal().norm() >= kSpeckRatio * largest) rest.extend(extent);
  }
  std::vector<DetachedFragment> fragments;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const double distance = rest.exteriorDistance(extents[i]);
    if (distance > largest / 2)
      fragments.push_back({mesh.source, std::ssize(components[i].triangles), distance});
  }
  return fragments;
}

MeshStatistics CountMesh(const Mesh& mesh) {
  const std::vector<Component> components = FindComponents(*mesh.data);
  MeshStatistics statistics{0, {}, FindFragments(mesh, components)};
  if (const auto open = std::ranges::count(components, false, &Component::closed); open > 0) {
    statistics.open_meshes.push_back({mesh.source, open, std::ssize(components)});
  }
  return statistics;
}

}  // namespace

std::vector<MeshStatistics> FindMeshStatistics(const Cell& cell, double cylinder_tolerance) {
  std::map<const TriangleMesh*, MeshStatistics> counted;
  std::vector<MeshStatistics> statistics;
  for (const Body& body : cell.bodies) {
    MeshStatistics& entry = statistics.emplace_back();
    for (const Shape& shape : body.truth) {
      if (const auto triangles = Triangles(shape.geometry, cylinder_tolerance)) {
        entry.triangles += std::ssize(triangles->triangles);
      }
      const auto* mesh = std::get_if<Mesh>(&shape.geometry);
      if (mesh == nullptr) continue;
      const auto [found, is_new] = counted.try_emplace(mesh->data.get());
      if (is_new) found->second = CountMesh(*mesh);
      std::ranges::copy(found->second.open_meshes, std::back_inserter(entry.open_meshes));
      std::ranges::copy(found->second.fragments, std::back_inserter(entry.fragments));
    }
  }
  return statistics;
}

}  // namespace nearmiss
