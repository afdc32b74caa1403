#pragma once

#include <span>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss {

[[nodiscard]] Eigen::AlignedBox3d BoundsOf(std::span<const Eigen::Vector3d> points);

[[nodiscard]] double AreaOf(const TriangleMesh& mesh);

/// Merges vertices with equal coordinates and drops unused ones. Every triangle stays.
[[nodiscard]] TriangleMesh Weld(const TriangleMesh& mesh);

/// Triangles of a welded mesh that are joined through edges.
struct Component {
  std::vector<int> triangles;  ///< Without repeats, unless only the repeats close it.
  bool closed = false;         ///< Every edge is in an even number of its triangles.
  bool oriented = false;       ///< Closed, and every edge is run equally often in each direction.
};

/// A point off the surface is inside a closed component if the component winds around it, where
/// `oriented`, and otherwise if a ray from it crosses the component an odd number of times.
[[nodiscard]] std::vector<Component> FindComponents(const TriangleMesh& mesh);

[[nodiscard]] TriangleMesh Tessellate(const Box& box);

/// A prism inscribed in the cylinder, nowhere further than `tolerance` from its surface.
[[nodiscard]] TriangleMesh Tessellate(const Cylinder& cylinder, double tolerance);

/// The triangles that stand for a geometry in the truth; null for spheres and capsules.
[[nodiscard]] std::shared_ptr<const TriangleMesh> Triangles(const Geometry& geometry,
                                                            double cylinder_tolerance);

/// Whether the geometry's closed components are filled.
[[nodiscard]] bool IsSolid(const Geometry& geometry);

}  // namespace nearmiss
