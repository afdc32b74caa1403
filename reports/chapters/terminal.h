#pragma once

#include <string>

#include "reports/record/replayed.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// The short account of a run: verdict, reasons, counts and findings.
[[nodiscard]] std::string RenderSummary(const RunRecord& record);

/// What a campaign loads: joints, bodies, open meshes, and allowed and excluded pairs.
[[nodiscard]] std::string RenderInspection(const RunRecord& record);

/// Findings judged again, after the input files that have changed since.
[[nodiscard]] std::string RenderReplay(const RunRecord& record,
                                       const std::vector<std::string>& changed_inputs,
                                       const std::vector<Replayed>& results);

}  // namespace nearmiss
