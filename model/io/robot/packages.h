#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/io/inputs.h"

namespace nearmiss {

/// The file that package://ADDRESS means in `urdf`. It is looked for under `roots`, the URDF's
/// ancestor folders, ROS_PACKAGE_PATH and AMENT_PREFIX_PATH, in that order.
[[nodiscard]] std::optional<std::filesystem::path> FindInPackage(
    const std::filesystem::path& address, const std::filesystem::path& urdf,
    const std::vector<std::filesystem::path>& roots, const Inputs& inputs);

/// The folders at and below `root`, nearest first, to `depth` levels. Hidden ones are passed over,
/// and the list ends after a few thousand entries have been looked at.
[[nodiscard]] std::vector<std::filesystem::path> FoldersBelow(const std::filesystem::path& root,
                                                              int depth);

}  // namespace nearmiss
