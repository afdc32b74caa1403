#include "model/cell/census.h"

#include <algorithm>
#include <map>

#include "model/cell/mesh.h"

namespace nearmiss {

std::vector<BodyCensus> TakeCensus(const Cell& cell, double cylinder_tolerance) {
  std::map<const TriangleMesh*, OpenMesh> counted;
  std::vector<BodyCensus> census;
  for (const Body& body : cell.bodies) {
    BodyCensus& entry = census.emplace_back();
    for (const Shape& shape : body.truth) {
      if (const auto triangles = Triangles(shape.geometry, cylinder_tolerance)) {
        entry.triangles += std::ssize(triangles->triangles);
      }
      const auto* mesh = std::get_if<Mesh>(&shape.geometry);
      if (mesh == nullptr) continue;
      const auto [found, is_new] = counted.try_emplace(mesh->data.get());
      if (is_new) {
        const std::vector<Component> components = FindComponents(*mesh->data);
        found->second = {mesh->source, std::ranges::count(components, false, &Component::closed),
                         std::ssize(components)};
      }
      if (found->second.open_components > 0) entry.open_meshes.push_back(found->second);
    }
  }
  return census;
}

}  // namespace nearmiss
