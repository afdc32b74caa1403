#pragma once

#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// Reads `[monitor]`, `[[scenario]]` and `[acceptance.motion]`. The cell must be complete.
/// Null without a scenario or a monitor.
[[nodiscard]] std::shared_ptr<const MotionSettings> ReadMotionTables(const Setting& top,
                                                                     const Cell& cell);

}  // namespace nearmiss
