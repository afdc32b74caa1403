#include "oracles/exact/solid.h"

#include "model/geometry/mesh.h"
#include "oracles/exact/cgal/place_vertex.h"

namespace nearmiss::exact {
namespace {

Solid::Piece MakePiece(std::span<const Element> elements) {
  Solid::Piece piece;
  piece.extremes_B.fill(elements.front().core[0]);
  for (const Element& element : elements) {
    for (const Eigen::Vector3d& p : element.core) {
      for (int axis = 0; axis < 3; ++axis) {
        if (p[axis] < piece.extremes_B[axis][axis]) piece.extremes_B[axis] = p;
        if (p[axis] > piece.extremes_B[3 + axis][axis]) piece.extremes_B[3 + axis] = p;
      }
    }
  }
  return piece;
}

void AddRound(const Shape& shape, Solid& solid) {
  const auto* sphere = std::get_if<Sphere>(&shape.geometry);
  const Capsule capsule = sphere ? Capsule{sphere->radius, 0} : std::get<Capsule>(shape.geometry);
  const Eigen::Vector3d low = PlaceVertex(shape.X_BG, {0, 0, -capsule.length / 2});
  const Eigen::Vector3d high = PlaceVertex(shape.X_BG, {0, 0, capsule.length / 2});
  solid.tree.elements.push_back({{low, high, high}, capsule.radius});
  solid.shell_of.push_back(kNone);
  solid.pieces.push_back(MakePiece({&solid.tree.elements.back(), 1}));
}

void AddMesh(const TriangleMesh& mesh, const Shape& shape, Solid& solid) {
  // Growing by steps would leave up to half of the room unused, and copy the rest.
  if (mesh.triangles.size() > solid.tree.elements.size())
    solid.tree.elements.reserve(solid.tree.elements.size() + mesh.triangles.size());
  for (const Component& component : FindComponents(mesh)) {
    for (const int triangle : component.triangles) {
      Element& element = solid.tree.elements.emplace_back();
      for (int i = 0; i < 3; ++i) {
        element.core[i] = PlaceVertex(shape.X_BG, mesh.vertices[mesh.triangles[triangle][i]]);
      }
    }
    const Solid::Piece& piece = solid.pieces.emplace_back(
        MakePiece(std::span(solid.tree.elements).last(component.triangles.size())));
    const bool is_shell = component.closed && IsSolid(shape.geometry);
    solid.shell_of.resize(solid.tree.elements.size(),
                          is_shell ? static_cast<int>(solid.shells.size()) : kNone);
    if (!is_shell) continue;
    Solid::Shell& shell = solid.shells.emplace_back(Solid::Shell{{}, component.oriented});
    for (const Eigen::Vector3d& p : piece.extremes_B) shell.extent_B.extend(p);
    solid.shells_extent_B.extend(shell.extent_B);
  }
}

}  // namespace

Solid::Solid(std::span<const Shape> shapes, double cylinder_tolerance) {
  for (const Shape& shape : shapes) {
    if (const auto mesh = Triangles(shape.geometry, cylinder_tolerance)) {
      AddMesh(*mesh, shape, *this);
    } else {
      AddRound(shape, *this);
    }
  }
  tree = BuildBoxTree(std::move(tree.elements));
}

}  // namespace nearmiss::exact
