#pragma once

#include "model/io/campaign/robot_table.h"
#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Fills the cell's pairs and allowed pairs from its tree, the robots' SRDF files, the [pairs]
/// table and the margins in [checker].
void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, Campaign& campaign);

}  // namespace nearmiss
