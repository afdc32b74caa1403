#pragma once

#include <string>
#include <vector>

#include "model/cell/shape.h"
#include "model/io/setting.h"

namespace nearmiss {

/// The keys that give one geometry: box, sphere, cylinder, capsule, mesh, and their options.
[[nodiscard]] std::vector<std::string> WithGeometryKeys(std::vector<std::string> other_keys);

/// The table's `cad_tolerance`.
[[nodiscard]] double ReadCadTolerance(const Setting& table);

/// The one geometry that a table gives.
[[nodiscard]] Geometry ReadGeometry(const Setting& table, double cylinder_tolerance);

/// The geometry's surface alone, as `solid = false` at `where` asks.
[[nodiscard]] Mesh Hollow(const Geometry& geometry, const Setting& where,
                          double cylinder_tolerance);

/// A list of shapes. Each entry is a geometry or a nested `parts` list, with a pose and an optional
/// `repeat`.
[[nodiscard]] std::vector<Shape> ReadShapeList(const Setting& list, double cylinder_tolerance);

}  // namespace nearmiss
