#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads the cuRobo, XRDF or Lula file that the `model` of a [[robot]] table names; its contents
/// tell which it is.
[[nodiscard]] ModelDescription ReadSphereFile(const Setting& table, const RobotDescription& robot);

}  // namespace nearmiss
