#pragma once

#include "model/settings/acceptance_settings.h"
#include "model/settings/cell_notes.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Fills in the record's assessment, and marks its waived findings. Waivers are judged on the day
/// that the run started. The verdict is `accepted` only if no criterion fails and nothing is in
/// doubt.
void Assess(const AcceptanceSettings& acceptance, const std::vector<Doubt>& input_doubts,
            const WaivableCounts& waivable, RunRecord& record);

[[nodiscard]] Doubt ShardDoubt(const Shard& shard);

/// Extends the first part's assessment to the others: the worst verdict holds.
void AssessTogether(RunRecord& first);

}  // namespace nearmiss
