#pragma once

#include "model/io/robot/kinematic_tree.h"

// These add to `inputs.tied_joints`, so that no table's column can move in silence what the cell
// holds still.

namespace nearmiss {

void NoteTiedJoints(const MountedRobot& robot, Inputs& inputs);

/// Each obstacle gets the six joints that it would have as a free payload.
void NoteFixedObstacles(const Cell& cell, Inputs& inputs);

}  // namespace nearmiss
