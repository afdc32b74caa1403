#pragma once

#include <filesystem>

namespace tinyxml2 {
class XMLElement;
}

namespace nearmiss {

/// A URDF's <mujoco><compiler> may send MuJoCo to one folder for all meshes, where the fitted ones
/// are not. This takes that out of `robot`, a URDF from `folder`. If MuJoCo loads the visual
/// meshes, they get the paths at which it found them.
void UndoMujocoMeshFolder(tinyxml2::XMLElement& robot, const std::filesystem::path& folder);

}  // namespace nearmiss
