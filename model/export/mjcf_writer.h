#pragma once

#include <filesystem>
#include <string>

#include "model/export/robot_export.h"
#include "model/io/robot/mjcf.h"

namespace nearmiss {

// In both, the model's shapes are the robot's only colliding geoms, hulls are written inline, and
// MuJoCo checks each pair of the robot's bodies that the cell does.

/// A copy of `source`, the robot's own file, in one piece. `folder` is where it will be.
[[nodiscard]] std::string ExportMjcfCopy(const RobotExport& robot, const RobotDescription& source,
                                         const std::filesystem::path& folder,
                                         std::vector<std::string>& warnings);

/// The robot's links, with its locked joints fixed. `urdf` is its exported text, for joints' names.
[[nodiscard]] std::string ExportNewMjcf(const RobotExport& robot, const std::string& urdf);

}  // namespace nearmiss
