#pragma once

#include "model/cell/cell.h"
#include "model/io/inputs.h"
#include "model/io/robot/kinematic_tree.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads one entry of a robot's `deflection.tables`, and its CSV file, into the pose errors of the
/// links that it names.
void ReadDeflectionTable(const Setting& entry, const MountedRobot& robot, Cell& cell);

/// Lists and motions are judged even beyond the joints' limits. Adds an open assumption wherever
/// those that were read so far go beyond the rows of a table too.
void DoubtPosesBeyondTables(const Cell& cell, Inputs& inputs);

}  // namespace nearmiss
