#include "model/io/mesh_file.h"

#include <fmt/core.h>

#include "model/io/text.h"

namespace nearmiss {

bool IsStepFile(const std::filesystem::path& file) {
  const std::string extension = Lowercase(file.extension().string());
  return extension == ".step" || extension == ".stp";
}

TriangleMesh ReadMeshFile(const std::filesystem::path& file, const Place& named_at, Inputs& inputs,
                          double cad_tolerance) {
  const std::string extension = Lowercase(file.extension().string());
  MeshContents contents;
  if (extension == ".stl") {
    contents = ParseStl(inputs.Read(file, named_at), file.string());
  } else if (extension == ".obj") {
    contents = ParseObj(inputs.ReadText(file, named_at, kLargestMeshFile), file.string());
  } else if (extension == ".dae" || extension == ".gltf" || extension == ".glb") {
    CheckFileSize(file, kLargestMeshFile);
    inputs.Record(file, named_at);
    contents = ImportScene(file, extension != ".dae", inputs);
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
    inputs.Warn({file.string()}, fmt::format("lines and points have no surface; left out: {}",
                                             contents.lines_and_points));
  }
  return std::move(contents.mesh);
}

}  // namespace nearmiss
