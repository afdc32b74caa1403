#pragma once

#include "model/settings/campaign.h"
#include "reports/tally/finding_tally.h"

namespace nearmiss {

/// Fills in the record's assessment, and marks its waived findings. Waivers are judged on the day
/// that the run started. The verdict is `accepted` only if nothing speaks against it.
void Assess(const Campaign& campaign, const WaivableCounts& waivable, RunRecord& record);

/// The same, from what a plan keeps of the campaign.
void Assess(const AcceptanceSettings& acceptance, const std::vector<Doubt>& input_doubts,
            const WaivableCounts& waivable, RunRecord& record);

/// What in a campaign's inputs keeps its runs from being accepted.
[[nodiscard]] std::vector<Doubt> DoubtsOf(const Campaign& campaign);
[[nodiscard]] Doubt ShardDoubt(const Shard& shard);

/// Makes the first part's assessment speak for the others too: the worst verdict holds.
void AssessTogether(RunRecord& first);

}  // namespace nearmiss
