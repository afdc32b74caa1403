#pragma once

#include "model/io/campaign/phase_members.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// Reads `[monitor]`, `[[scenario]]` and `[acceptance.motion]`. The cell must be complete.
/// Null without a scenario or a monitor, and in a phase that has none of the campaign's scenarios.
[[nodiscard]] std::shared_ptr<const MotionSettings> ReadMotionTables(const Setting& top,
                                                                     const Cell& cell,
                                                                     PhaseMembers& members);

}  // namespace nearmiss
