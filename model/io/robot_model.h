#pragma once

#include "model/cell/cell.h"
#include "model/io/inputs.h"
#include "model/io/kinematic_tree.h"

namespace nearmiss {

/// Gives the robot's bodies the shapes of `model`, matching links by name. Shapes on a link without
/// truth join the nearest rigidly connected body. Whatever does not match gets a warning.
void AttachModel(const RobotDescription& model, const Place& named_at, const MountedRobot& robot,
                 Cell& cell, Inputs& inputs);

}  // namespace nearmiss
