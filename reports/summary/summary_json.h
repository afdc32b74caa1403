#pragma once

#include "reports/record/fit_report.h"

namespace nearmiss {

/// The text of summary.json.
[[nodiscard]] std::string SummaryJson(const RunRecord& run);

/// The text of proof.json.
[[nodiscard]] std::string ProofJson(const RunRecord& run);

/// The text of fit.json.
[[nodiscard]] std::string FitJson(const FitReport& report);

}  // namespace nearmiss
