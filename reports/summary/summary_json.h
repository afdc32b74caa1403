#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// The text of summary.json.
[[nodiscard]] std::string SummaryJson(const RunRecord& record);

/// The text of proof.json.
[[nodiscard]] std::string ProofJson(const RunRecord& record);

}  // namespace nearmiss
