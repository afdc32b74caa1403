#pragma once

#include "model/cell/campaign.h"
#include "reports/record/finding_tally.h"

namespace nearmiss {

/// Fills in the record's assessment, and marks its waived findings. Waivers are judged on the day
/// that the run started. The verdict is `accepted` only if nothing speaks against it.
void Assess(const Campaign& campaign, const WaivableCounts& waivable, RunRecord& record);

}  // namespace nearmiss
