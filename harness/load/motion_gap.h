#pragma once

#include "model/settings/motion_settings.h"
#include "reports/record/chain_record.h"

namespace nearmiss {

/// Where the scenario's path opens the cell's chain the most, over the stretches that are judged in
/// this phase. The cell must have a second grasp, and the scenario a path.
[[nodiscard]] MotionGap WidestGap(const Cell& cell, const ScenarioSettings& scenario);

}  // namespace nearmiss
