#pragma once

#include <optional>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss::exact {

/// The exact hull, with its triangles facing outwards. Empty if the points lie in one plane.
[[nodiscard]] std::optional<TriangleMesh> ConvexHull(const std::vector<Eigen::Vector3d>& points);

/// The corners of the hull; all of the points if they lie in one plane.
[[nodiscard]] std::vector<Eigen::Vector3d> HullVertices(std::vector<Eigen::Vector3d> points);

}  // namespace nearmiss::exact
