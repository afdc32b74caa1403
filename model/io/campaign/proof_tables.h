#pragma once

#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads `[fit]`, `[proof]` and `acceptance.require_proof`. The cell must be complete.
void ReadProofTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
