#pragma once

#include "model/cell/campaign.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads `[[sampler]]`, `[search]` and `[acceptance.coverage]`. The cell must be complete.
void ReadSearchTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
