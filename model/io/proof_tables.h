#pragma once

#include "model/cell/campaign.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads `[fit]`, `[proof]` and `acceptance.require_proof`. The cell must be complete.
void ReadProofTables(const Setting& top, Campaign& campaign);

}  // namespace nearmiss
