#pragma once

#include "model/export/robot_export.h"

// What single tools need of an exported URDF.

namespace nearmiss {

constexpr const char* kCuroboUrdfExtension = ".curobo.urdf";

/// Drake reads no SRDF, so the URDF of a robot that is Drake's gets filter groups for its skipped
/// pairs.
void AddFilterGroups(const RobotExport& robot, UrdfExport& urdf);

/// Adds a URDF with the same motions that cuRobo reads rightly, unless it so reads NAME.urdf.
/// Returns the name of the file to load.
[[nodiscard]] std::string AddCuroboUrdf(const RobotExport& robot, UrdfExport& urdf);

}  // namespace nearmiss
