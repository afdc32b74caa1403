#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "model/geometry/open_mesh.h"

namespace nearmiss {

/// A tiny component of a mesh that lies far from the rest, as careless exports leave. It is still
/// truth.
struct DetachedFragment {
  std::string source;
  std::int64_t triangles = 0;
  double distance = 0;  ///< From the box around the rest.
};

/// What a body's truth is made of.
struct MeshStatistics {
  std::int64_t triangles = 0;  ///< Tessellated boxes and cylinders included.
  std::vector<OpenMesh> open_meshes;
  std::vector<DetachedFragment> fragments;
};

/// One entry for each body.
[[nodiscard]] std::vector<MeshStatistics> FindMeshStatistics(const Cell& cell,
                                                             double cylinder_tolerance);

}  // namespace nearmiss
