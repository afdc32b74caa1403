#pragma once

#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads `[[sampler]]`, `[search]` and `[acceptance.coverage]`. The cell must be complete.
void ReadSearchTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
