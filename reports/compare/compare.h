#pragma once

#include "reports/compare/comparison.h"
#include "reports/log/log_reader.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// The run's verdict, with the figures of the part of this name, or else of the first.
[[nodiscard]] RunSummary Summarise(const LogReader& log, const std::string& part);

/// As docs/regression.md describes. Its memory grows only with the candidate's list rows.
[[nodiscard]] Comparison Compare(const LogReader& baseline, const LogReader& candidate);

/// The text of compare.json.
[[nodiscard]] std::string ComparisonJson(const Comparison& comparison);

/// The files, keys, program and machine that differ.
[[nodiscard]] std::vector<std::string> FindDifferences(const Provenance& baseline,
                                                       const Provenance& candidate);

}  // namespace nearmiss
