#pragma once

#include "reports/compare/comparison.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

[[nodiscard]] RunSummary Summarise(const LogReader& log);

/// As docs/regression.md describes. Its memory grows only with the candidate's list rows.
[[nodiscard]] Comparison Compare(const LogReader& baseline, const LogReader& candidate);

/// The text of compare.json.
[[nodiscard]] std::string ComparisonJson(const Comparison& comparison);

}  // namespace nearmiss
