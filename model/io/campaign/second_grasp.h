#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads the `second_grasp` of each payload that has one, and loads each holder with what the other
/// may pass to it. The cell must have all its bodies.
void ReadSecondGrasps(const Setting& top, const std::vector<RobotExtras>& robots, Cell& cell);

/// Lets each payload touch its second holder, as it does the first, and deflect by the grasp's
/// tolerance. The cell must have its pairs.
void CompleteSecondGrasps(CellDraft& draft, Inputs& inputs);

}  // namespace nearmiss
