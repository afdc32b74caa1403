#pragma once

#include <vector>

#include "model/cell/shape.h"

namespace nearmiss {

/// Adds triangles that cover the polygon through `corners`, which index `mesh.vertices`. It may be
/// concave. One that crosses itself is covered by a fan.
void AddPolygon(std::vector<int> corners, TriangleMesh& mesh);

}  // namespace nearmiss
