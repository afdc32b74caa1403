#pragma once

#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads the tables that say how to run: [checker], [oracle], [fit], [[sampler]] and [acceptance].
void ReadRunTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
