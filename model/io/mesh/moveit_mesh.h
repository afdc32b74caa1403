#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/io/inputs.h"

namespace nearmiss {

/// Whether MoveIt can open a mesh by this `filename`. It has the URDF as text, without a folder,
/// and so takes only addresses.
[[nodiscard]] bool MoveitOpens(std::string_view name);

/// What geometric_shapes itself makes of `file`, through the program nearmiss-moveit; empty if it
/// makes nothing of it. The vertices are not welded, since MoveIt pads each along its own normal.
/// The file must have passed LoadMesh, which hashes it and bounds its size.
[[nodiscard]] std::optional<Mesh> LoadMeshAsMoveit(const std::filesystem::path& file,
                                                   const Eigen::Vector3d& scale,
                                                   const Place& named_at, Inputs& inputs);

}  // namespace nearmiss
