#pragma once

#include "model/cell/motion_settings.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads one `[[scenario]]`, and its CSV file if it has one.
[[nodiscard]] ScenarioSettings ReadScenario(const Setting& table, const Cell& cell,
                                            const MotionSettings& motion);

}  // namespace nearmiss
