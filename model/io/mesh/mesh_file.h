#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/cell/shape.h"
#include "model/io/inputs.h"

namespace nearmiss {

/// Reads every triangle of an STL, OBJ, COLLADA, glTF or STEP file, in metres with z up.
/// Lines and points have no surface: they are left out, with a warning.
/// @throws InputError if the file is cut short, malformed or without triangles.
[[nodiscard]] TriangleMesh ReadMeshFile(const std::filesystem::path& file, const Place& named_at,
                                        Inputs& inputs,
                                        double cad_tolerance = kDefaultCadTolerance);

/// The same, scaled and welded. Each file is read once for each scale.
[[nodiscard]] Mesh LoadMesh(const std::filesystem::path& file, const Eigen::Vector3d& scale,
                            const Place& named_at, Inputs& inputs,
                            double cad_tolerance = kDefaultCadTolerance);

[[nodiscard]] bool IsStepFile(const std::filesystem::path& file);
[[nodiscard]] bool IsGltfFile(const std::filesystem::path& file);

/// What one format's reader found.
struct MeshContents {
  TriangleMesh mesh;
  int lines_and_points = 0;
};

// STL and OBJ have readers of our own, because assimp rounds their text to float and loads damaged
// STL files in part, or as empty, without a word.
[[nodiscard]] MeshContents ParseStl(std::string bytes, const std::string& file);
[[nodiscard]] MeshContents ParseObj(std::string_view text, const std::string& file);

/// COLLADA and glTF, through assimp.
[[nodiscard]] MeshContents ImportWithAssimp(const std::filesystem::path& file, bool y_is_up,
                                            Inputs& inputs);

/// STEP, through the program nearmiss-step. `tolerance` is in metres.
[[nodiscard]] MeshContents ImportStep(const std::filesystem::path& file, double tolerance,
                                      const Place& named_at, Inputs& inputs);

}  // namespace nearmiss
