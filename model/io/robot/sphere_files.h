#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads the cuRobo, XRDF or Lula file that the `model` of a [[robot]] table names; its contents
/// tell which it is.
[[nodiscard]] ModelDescription ReadSphereFile(const Setting& table, const RobotDescription& robot);

/// What cuRobo makes of the `kinematics` of `file`. If its keys do not tell which version it is
/// for, the smaller spheres count.
[[nodiscard]] ModelDescription ReadCurobo(const Setting& kinematics,
                                          const std::filesystem::path& file,
                                          const RobotDescription& robot);

/// What cuMotion makes of the XRDF document `top`, by its specification. `table` is the [[robot]].
[[nodiscard]] ModelDescription ReadXrdf(const Setting& top, const Setting& table,
                                        const RobotDescription& robot);

}  // namespace nearmiss
