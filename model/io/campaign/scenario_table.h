#pragma once

#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// Reads one `[[scenario]]`, which has been given a name, and its CSV file if it has one.
[[nodiscard]] ScenarioSettings ReadScenario(const Setting& table, const Cell& cell,
                                            const MotionSettings& motion);

/// Reads a scenario's `events` and `judged`, and reports each event that has no effect. Its path or
/// waypoints, and its duration, must have been read.
void ReadEvents(const Setting& table, const Cell& cell, ScenarioSettings& scenario);

}  // namespace nearmiss
