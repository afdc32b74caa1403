#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/robot/kinematic_tree.h"

namespace nearmiss {

/// A floating or planar joint that is held still, and that the campaign does not lock.
struct HeldJoint {
  std::string description;
  Place place;
  int link = 0;  ///< Its child, in the cell.
  std::string campaign_line;
};

[[nodiscard]] std::vector<HeldJoint> FindHeldJoints(const Setting& table,
                                                    const MountedRobot& robot);

/// Gives a warning, and a doubt as well where the joint's motion could change a result.
void ReportHeldJoint(const HeldJoint& joint, const Setting& top, CellDraft& draft);

}  // namespace nearmiss
