#pragma once

#include "model/io/robot/robot_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads a [[robot]] table's `dh`, which holds the rows or names a file that does, by its
/// `dh_convention`. Each row's shapes are listed under `shapes_key`, in the row's own frame.
///
/// A modified row lies in the one before at Rx(alpha) Tx(a) Rz(theta) Tz(d), and its joint moves
/// along or about its own z axis. A standard row lies at Rz(theta) Tz(d) Tx(a) Rx(alpha), and moves
/// by the z axis of the one before. A link's frame must lie on its joint's axis, so each standard
/// row becomes two links: a bare one that the joint moves, and the row's own, fixed to that.
[[nodiscard]] RobotDescription ReadDh(const Setting& robot_table, std::string_view shapes_key,
                                      double cylinder_tolerance);

}  // namespace nearmiss
