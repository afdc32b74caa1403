#pragma once

#include "model/cell/campaign.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads `[monitor]`, `[[scenario]]` and `[acceptance.motion]`. The cell must be complete.
void ReadMotionTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
