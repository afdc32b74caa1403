#pragma once

#include "reports/record/fit_report.h"
#include "reports/record/variation_record.h"

namespace nearmiss {

/// The text of summary.json.
[[nodiscard]] std::string SummaryJson(const RunRecord& run);

/// The text of proof.json.
[[nodiscard]] std::string ProofJson(const RunRecord& run);

/// The text of fit.json.
[[nodiscard]] std::string FitJson(const FitReport& report);

/// The text of study.json.
[[nodiscard]] std::string VariationJson(const VariationRecord& record);

}  // namespace nearmiss
