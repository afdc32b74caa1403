#include "model/io/mesh/moveit_mesh.h"

#include <fmt/core.h>

#include "base/tool.h"
#include "model/cell/cell.h"
#include "model/io/memory_estimate.h"
#include "model/io/mesh/mesh_file.h"

namespace nearmiss {
namespace {

TriangleMesh ImportWithGeometricShapes(const std::filesystem::path& file, const Inputs& inputs) {
  constexpr int kSeconds = 600;
  const Place place{file.string()};
  const std::optional<ToolOutput> output =
      RunTool({OwnProgram("nearmiss-moveit"), std::filesystem::absolute(inputs.Source(file)),
               file.filename()},
              place, kSeconds, kLargestMeshFile);
  if (!output) {
    throw InputError(place,
                     "reading a mesh as MoveIt does needs the program nearmiss-moveit, which is "
                     "neither beside nearmiss nor on the PATH; install it, or set "
                     "checker.reading = \"plain\"");
  }
  if (!output->succeeded) {
    throw InputError(place, fmt::format("MoveIt's mesh loader fails on it ({}); export it again, "
                                        "or set checker.reading = \"plain\"",
                                        output->err));
  }
  return ParseObj(output->out, file.string() + " (as MoveIt reads it)").mesh;
}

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
  TriangleMesh read = ImportWithGeometricShapes(file, inputs);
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
