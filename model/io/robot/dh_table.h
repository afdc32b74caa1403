#pragma once

#include "model/io/robot/robot_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads a list of modified-DH rows. Row i lies in row i - 1 at Rx(alpha) Tx(a) Rz(theta) Tz(d),
/// and its joint moves along or about its z axis. Its shapes are listed under `shapes_key`.
[[nodiscard]] RobotDescription ReadDhTable(const Setting& rows, std::string_view shapes_key,
                                           double cylinder_tolerance);

}  // namespace nearmiss
