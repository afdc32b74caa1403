#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/deflection_terms.h"
#include "model/io/campaign/held_joints.h"
#include "model/io/campaign/load_paths.h"
#include "model/io/campaign/robot_model.h"
#include "model/io/robot/srdf.h"
#include "model/io/setting.h"

namespace nearmiss {

/// What the rest of the campaign file needs to know about a robot.
struct RobotExtras {
  Srdf srdf;  ///< Its names lack the robot's prefix.
  CarriedTerms carried;
  ModelEffects model = {};
  std::vector<HeldJoint> held_joints = {};
  std::vector<int> links = {};  ///< In the cell.
  std::vector<Gearing> gearings = {};
  std::shared_ptr<const MjcfFacts> mjcf = {};  ///< The file whose contact rules the checker has.
};

/// Adds the robot of one [[robot]] table to the campaign's cell.
[[nodiscard]] RobotExtras ReadRobot(const Setting& table, CellDraft& draft);

}  // namespace nearmiss
