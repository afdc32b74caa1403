#pragma once

#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// Reads the `file` of a trajectory or a recording into the scenario's path, as its `interpolation`
/// and `unwrap` say.
void ReadPathFile(const Setting& table, const Cell& cell, ScenarioSettings& scenario);

/// Seconds from `start` to `time`, without the rounding that a large clock adds to both. So a
/// motion and its events are the same whenever the clock starts.
[[nodiscard]] double Elapsed(double start, double time);

}  // namespace nearmiss
