#pragma once

#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "model/io/robot_description.h"
#include "model/io/setting.h"

namespace nearmiss {

/// A robot's description, and where it went in the cell.
struct MountedRobot {
  std::string name;
  RobotDescription description;
  std::vector<int> links;  ///< For each described link, its index in the cell.

  /// The described link that `link_name` names. @throws InputError at `where` if there is none.
  [[nodiscard]] int FindLink(const std::string& link_name, const Setting& where) const;
  /// The same for a joint that is not of the fixed type.
  [[nodiscard]] int FindMovingJoint(const Setting& entry) const;
};

/// Adds the robot's links and free joints to the cell, with the pose, `locked` and `limits` of its
/// [[robot]] table.
[[nodiscard]] MountedRobot MountRobot(const Setting& table, RobotDescription description,
                                      Cell& cell);

[[nodiscard]] inline Dimension DimensionOf(Motion motion) {
  return motion == Motion::kSlides ? Dimension::kLength : Dimension::kAngle;
}

}  // namespace nearmiss
