#pragma once

#include "model/cell/cell.h"

// Cells derived from a campaign's, for the benchmarks that vary one thing.

namespace nearmiss::bench {

[[nodiscard]] Cell WithoutDeflection(Cell cell);

/// Each true triangle, of a mesh or a tessellated primitive, becomes eleven in the same place.
[[nodiscard]] Cell Subdivided(Cell cell, double cylinder_tolerance);

/// Adds boxes, each paired with every moving body. The first `near` lie within the robots' reach,
/// and the `far` others from two to ten times as far.
[[nodiscard]] Cell WithObstacles(Cell cell, int near, int far);

/// Marks every robot's body to be fitted.
[[nodiscard]] Cell WithoutModels(Cell cell);

}  // namespace nearmiss::bench
