#pragma once

#include "model/io/robot/kinematic_tree.h"

namespace nearmiss {

/// A joint that is held still, though the campaign does not lock it: a floating or planar one, or
/// one whose limits are equal.
struct HeldJoint {
  std::string name;
  std::string type;  ///< Empty for the latter.
  Place place;
  int link = 0;  ///< Its child, in the cell.
  std::string campaign_line;
  /// An SRDF's virtual joint that only places the robot: a floating one, which MoveIt's set-ups of
  /// bolted arms have too, or one of a robot to which the campaign gives a pose.
  bool is_mount = false;
};

[[nodiscard]] std::vector<HeldJoint> FindHeldJoints(const Setting& table,
                                                    const MountedRobot& robot);

/// The assumption is open where the joint's motion could change a result.
void ReportHeldJoint(const HeldJoint& joint, const Setting& top, const Cell& cell);

}  // namespace nearmiss
