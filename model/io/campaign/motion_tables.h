#pragma once

#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads `[monitor]`, `[[scenario]]` and `[acceptance.motion]`. The cell must be complete.
void ReadMotionTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
