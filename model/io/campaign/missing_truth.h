#pragma once

#include "model/io/robot/kinematic_tree.h"

namespace nearmiss {

/// Raises an assumption for the links that have no truth, though their files show them to be real:
/// by a visual, a collision shape, a shape of the model, or a mass and a length. It is open unless
/// the robot's `no_truth` lists them. The robot's bodies must be in the cell; `model` may be null.
void ReportMissingTruth(const Setting& table, const MountedRobot& robot,
                        const ModelDescription* model, const Cell& cell);

}  // namespace nearmiss
