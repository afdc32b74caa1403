#include "model/io/robot/shape_list.h"

#include "model/geometry/mesh.h"
#include "model/io/memory_estimate.h"
#include "model/io/mesh/mesh_file.h"

namespace nearmiss {
namespace {

constexpr std::array kGeometryKinds = {"box", "sphere", "cylinder", "capsule", "mesh"};
constexpr std::int64_t kMostEntries = kMostShapes;
// Metres. A sphere of 1 m radius then has some ten million triangles.
constexpr double kFinestCadTolerance = 1e-6;

Eigen::Vector3d ReadScale(const Setting& table) {
  const Setting scale = table.Or("scale", 1.0);
  return scale.IsArray() ? scale.Vector(Dimension::kRatio)
                         : Eigen::Vector3d::Constant(scale.Quantity(Dimension::kRatio, Sign::kAny));
}

Geometry ReadSolid(const Setting& value, const Setting& table) {
  const bool is_cad = value.key() == "mesh" && IsStepFile(value.Path());
  if (!is_cad) table.Forbid({"cad_tolerance"}, "applies to STEP files only; remove it");
  if (value.key() == "mesh") {
    return LoadMesh(value.Path(), ReadScale(table), value.place(), value.inputs(),
                    is_cad ? ReadCadTolerance(table) : kDefaultCadTolerance);
  }
  table.Forbid({"scale"}, "applies to meshes only; remove it");
  if (value.key() == "box") return Box{value.Vector(Dimension::kLength, Sign::kPositive)};
  if (value.key() == "sphere") return Sphere{value.Length(Sign::kPositive)};
  const std::vector<Setting> sizes = value.Items(2);
  const double radius = sizes[0].Length(Sign::kPositive);
  if (value.key() == "capsule") return Capsule{radius, sizes[1].Length()};
  return Cylinder{radius, sizes[1].Length(Sign::kPositive)};
}

std::vector<Shape> ReadShapeEntry(const Setting& entry, double cylinder_tolerance) {
  std::vector<Shape> once;
  if (const std::optional<Setting> group = entry.Find("parts")) {
    entry.AllowOnly({"parts", "name", "xyz", "rpy", "repeat"});
    once = ReadShapeList(*group, cylinder_tolerance);
  } else {
    entry.AllowOnly(WithGeometryKeys({"parts", "name", "xyz", "rpy", "repeat"}));
    once = {{ReadGeometry(entry, cylinder_tolerance)}};
  }

  std::int64_t copies = 1;
  Eigen::Isometry3d step = Eigen::Isometry3d::Identity();
  if (const std::optional<Setting> repeat = entry.Find("repeat")) {
    repeat->AllowOnly({"count", "xyz", "rpy"});
    copies = repeat->Require("count").Count(
        1, kMostEntries / std::max<std::int64_t>(std::ssize(once), 1));
    step = repeat->Pose();
    if (MemoryEstimate* memory = entry.inputs().memory) {
      memory->Reserve(once.size() * (copies - 1), 0);
    }
  }
  std::vector<Shape> shapes;
  for (Eigen::Isometry3d X_BP = entry.Pose(); copies-- > 0; X_BP = step * X_BP) {
    for (const Shape& shape : once) shapes.push_back({shape.geometry, X_BP * shape.X_BG});
  }
  return shapes;
}

}  // namespace

std::vector<std::string> WithGeometryKeys(std::vector<std::string> other_keys) {
  other_keys.insert(other_keys.end(), kGeometryKinds.begin(), kGeometryKinds.end());
  other_keys.insert(other_keys.end(), {"scale", "solid", "cad_tolerance"});
  return other_keys;
}

double ReadCadTolerance(const Setting& table) {
  const Setting tolerance = table.Or("cad_tolerance", kDefaultCadTolerance);
  if (tolerance.Length() < kFinestCadTolerance) tolerance.Expected("at least 1 um");
  return tolerance.Length();
}

Geometry ReadGeometry(const Setting& table, double cylinder_tolerance) {
  std::optional<Setting> value;
  for (const char* kind : kGeometryKinds) {
    const std::optional<Setting> found = table.Find(kind);
    if (found && value) found->Fail("is a second shape; list several under `parts`");
    if (found) value = found;
  }
  if (!value) table.Fail("has no shape; add box, sphere, cylinder, capsule, mesh or parts");
  Geometry geometry = ReadSolid(*value, table);

  const std::optional<Setting> solid = table.Find("solid");
  return !solid || solid->Flag() ? geometry : Hollow(geometry, *solid, cylinder_tolerance);
}

Mesh Hollow(const Geometry& geometry, const Setting& where, double cylinder_tolerance) {
  const auto surface = Triangles(geometry, cylinder_tolerance);
  if (!surface) where.Fail("cannot hollow a sphere or capsule; use a mesh, box or cylinder");
  const auto* mesh = std::get_if<Mesh>(&geometry);
  if (MemoryEstimate* memory = where.inputs().memory; memory != nullptr && mesh == nullptr) {
    memory->Reserve(0, surface->triangles.size());
  }
  return {surface, mesh != nullptr ? mesh->source : "a hollow primitive", false};
}

std::vector<Shape> ReadShapeList(const Setting& list, double cylinder_tolerance) {
  std::vector<Shape> shapes;
  for (const Setting& entry : list.Items()) {
    const std::vector<Shape> more = ReadShapeEntry(entry, cylinder_tolerance);
    shapes.insert(shapes.end(), more.begin(), more.end());
    CheckShapeCount(shapes.size(), entry.place());
  }
  return shapes;
}

}  // namespace nearmiss
