#include "model/io/mesh/moveit_mesh.h"

#include <fmt/core.h>

#include "model/cell/cell.h"
#include "model/io/memory_estimate.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/mesh/mesh_program.h"

namespace nearmiss {
namespace {

constexpr MeshProgram kMoveitLoader = {
    .name = "nearmiss-moveit",
    .seconds = 600,
    .task = "reading a mesh as MoveIt does",
    .if_missing = "install it, or set checker.reading = \"plain\"",
    .failure = "MoveIt's mesh loader fails on it",
    .if_failed = "export it again, or set checker.reading = \"plain\""};

}  // namespace

bool MoveitOpens(std::string_view name) {
  const bool is_address = name.starts_with("file:///") ||
                          (name.starts_with("package://") && !name.starts_with("package:///"));
  return is_address && name.find_first_of(" \t\r\n\\") == std::string_view::npos;
}

std::optional<Mesh> LoadMeshAsMoveit(const std::filesystem::path& file,
                                     const Eigen::Vector3d& scale, const Place& named_at,
                                     Inputs& inputs) {
  // No mesh of LoadMesh's has a CAD tolerance of 0.
  Mesh& mesh = inputs.meshes[{inputs.Relative(file), scale.x(), scale.y(), scale.z(), 0}].first;
  if (mesh.data) return mesh;
  const ToolOutput output = kMoveitLoader.Run(
      {std::filesystem::absolute(inputs.Source(file)), file.filename()}, {file.string()});
  TriangleMesh read = ParseObj(output.out, file.string() + " (as MoveIt reads it)").mesh;
  if (read.triangles.empty()) return std::nullopt;
  if (inputs.memory != nullptr) inputs.memory->Reserve(0, read.triangles.size());
  for (Eigen::Vector3d& p : read.vertices) {
    p = p.cwiseProduct(scale);
    if (p.cwiseAbs().maxCoeff() <= kLargestLength) continue;
    throw InputError(named_at, fmt::format("as MoveIt reads \"{}\", without its unit, it reaches "
                                           "beyond {} m; export it in metres",
                                           file.filename().string(), kLargestLength));
  }
  mesh = {std::make_shared<TriangleMesh>(std::move(read)), file.filename().string()};
  return mesh;
}

}  // namespace nearmiss
