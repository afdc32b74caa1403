#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Fills the cell's pairs and allowed pairs from its tree, the robots' SRDF files, the [pairs]
/// table and the margins in [checker].
void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, CellDraft& draft);

}  // namespace nearmiss
