#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// What cuRobo makes of the `kinematics` of `file`. If its keys do not tell which version it is
/// for, the smaller spheres count.
[[nodiscard]] ModelDescription ReadCurobo(const Setting& kinematics,
                                          const std::filesystem::path& file,
                                          const RobotDescription& robot);

}  // namespace nearmiss
