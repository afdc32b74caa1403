#pragma once

#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// A joint's value is `multiplier * q[joint] + offset`, or just the offset.
struct Drive {
  int joint = kNone;
  double multiplier = 1;
  double offset = 0;
  bool locked = false;  ///< By name, and not through a leader.
};

/// A robot's description, and where it went in the cell.
struct MountedRobot {
  std::string name;
  RobotDescription description;
  std::vector<int> links;          ///< For each described link, its index in the cell.
  std::vector<Drive> drives = {};  ///< For each described joint.

  /// The described link that `link_name` names. @throws InputError at `where` if there is none.
  [[nodiscard]] int FindLink(const std::string& link_name, const Setting& where) const;
  /// The same for a joint that is not of the fixed type.
  [[nodiscard]] int FindMovingJoint(const Setting& entry) const;
  [[nodiscard]] std::vector<std::string> MovingJointNames() const;
};

/// Adds the robot's links and free joints to the cell, with the pose, `locked` and `limits` of its
/// [[robot]] table. A joint that neither of those names is locked where the model locks it.
[[nodiscard]] MountedRobot MountRobot(const Setting& table, RobotDescription description,
                                      Cell& cell, const std::vector<JointLock>& model_locks);

}  // namespace nearmiss
