#include "model/io/mesh/mesh_file.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "model/geometry/mesh.h"
#include "model/io/encoding.h"
#include "model/io/memory_estimate.h"

namespace nearmiss {

bool IsStepFile(const std::filesystem::path& file) { return HasExtension(file, {".step", ".stp"}); }

bool IsGltfFile(const std::filesystem::path& file) { return HasExtension(file, {".gltf", ".glb"}); }

TriangleMesh ReadMeshFile(const std::filesystem::path& file, const Place& named_at, Inputs& inputs,
                          double cad_tolerance) {
  const std::string extension = Lowercase(file.extension().string());
  if (std::error_code unreadable; std::filesystem::file_size(inputs.Source(file), unreadable) == 0)
    throw InputError({file.string()}, "the file is empty; copy or export it again");
  MeshContents contents;
  if (extension == ".stl") {
    contents = ParseStl(inputs.Read(file, named_at), file.string());
  } else if (extension == ".obj") {
    const std::string text = WithAsciiSyntax(inputs.Read(file, named_at), file.string());
    RequireText(text, file.string());
    contents = ParseObj(text, file.string());
  } else if (extension == ".dae" || IsGltfFile(file)) {
    CheckFileSize(file, kLargestMeshFile);
    inputs.Record(file, named_at);
    contents = ImportWithAssimp(file, IsGltfFile(file), inputs);
    if (IsGltfFile(file)) {
      inputs.Assume(Declared("up-axis", {inputs.Relative(file)},
                             fmt::format("{} has y up, as the glTF format says, and is turned so "
                                         "that z is up. MoveIt and Pinocchio do not turn it.",
                                         file.filename().string())));
    }
  } else if (IsStepFile(file)) {
    contents = ImportStep(file, cad_tolerance, named_at, inputs);
  } else {
    throw InputError(named_at, fmt::format("\"{}\" is in no mesh format that nearmiss reads; "
                                           "convert it to STL, OBJ, DAE, glTF or STEP",
                                           file.string()));
  }
  if (contents.mesh.triangles.empty()) {
    throw InputError({file.string()}, "the mesh has no triangles; export it again, with its faces");
  }
  if (contents.lines_and_points > 0) {
    inputs.Warn({file.string()},
                Checked("no-surface", {},
                        fmt::format("lines and points have no surface; left out: {}",
                                    contents.lines_and_points)));
  }
  return std::move(contents.mesh);
}

Mesh LoadMesh(const std::filesystem::path& file, const Eigen::Vector3d& scale,
              const Place& named_at, Inputs& inputs, double cad_tolerance) {
  if ((scale.array() == 0).any()) {
    throw InputError(named_at, "a scale of 0 flattens the mesh; give factors other than 0");
  }
  auto& [mesh, assumed] =
      inputs.meshes[{inputs.Relative(file), scale.x(), scale.y(), scale.z(), cad_tolerance}];
  for (const Assumption& assumption : assumed) inputs.Assume(assumption);
  if (mesh.data) return mesh;
  const auto assumed_before = std::ssize(inputs.assumptions);
  TriangleMesh soup =
      ReadMeshFile(file, named_at, inputs, cad_tolerance / scale.cwiseAbs().maxCoeff());
  if (inputs.memory != nullptr) inputs.memory->Reserve(0, soup.triangles.size());
  for (Eigen::Vector3d& p : soup.vertices) {
    p = p.cwiseProduct(scale);
    if (!(p.array().abs() <= kLargestLength).all()) {
      throw InputError({file.string()},
                       fmt::format("a vertex lies at ({}, {}, {}) m; expected finite coordinates "
                                   "within {} m, so check the file and its scale",
                                   p.x(), p.y(), p.z(), kLargestLength));
    }
  }
  mesh = {std::make_shared<TriangleMesh>(Weld(soup)), file.filename().string()};
  constexpr double kMillimetre = 1e-3;
  const double extent = BoundsOf(mesh.data->vertices).diagonal().norm();
  if (scale.cwiseAbs().maxCoeff() <= kMillimetre &&
      (extent < 3 * kMillimetre || IsStepFile(file))) {
    inputs.Warn(named_at,
                Open("units", {inputs.Relative(file)},
                     fmt::format("with its scale, \"{}\" is {:.2g} mm across, so it looks to be in "
                                 "metres already; if it is, remove the scale",
                                 mesh.source, extent / kMillimetre),
                     "If it is that small, say so."));
  }
  assumed.assign(inputs.assumptions.begin() + assumed_before, inputs.assumptions.end());
  return mesh;
}

}  // namespace nearmiss
