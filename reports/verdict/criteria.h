#pragma once

#include "model/settings/campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// `waived` counts the misses that waivers cover.
[[nodiscard]] std::vector<JudgedCriterion> JudgeCriteria(const RunRecord& record,
                                                         const AcceptanceSettings& acceptance,
                                                         const PerEnvelope<Counts>& waived);

}  // namespace nearmiss
