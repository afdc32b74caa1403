#pragma once

#include "model/cell/cell.h"
#include "model/io/robot/kinematic_tree.h"
#include "model/io/setting.h"

namespace nearmiss {

/// What a payload takes over from the robot that grasps it.
struct CarriedTerms {
  double fixed = 0;
  Eigen::Vector3d gravity_W = Eigen::Vector3d::Zero();
};

/// Writes the terms of a robot's `deflection` table into its links.
[[nodiscard]] CarriedTerms ReadDeflection(const Setting& table, const MountedRobot& robot,
                                          Cell& cell);

/// The `uncertainty` of a robot's, obstacle's or payload's table, if it has one that is not zero.
/// `subject` is how the report names what is uncertain.
[[nodiscard]] std::vector<PoseError> ReadUncertainty(const Setting& table,
                                                     const std::string& subject);

/// Gives the robot's base the `uncertainty` of its [[robot]] table.
void ReadBaseUncertainty(const Setting& table, const MountedRobot& robot, Cell& cell);

}  // namespace nearmiss
