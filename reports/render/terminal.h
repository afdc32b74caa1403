#pragma once

#include <string>

#include "reports/record/run_record.h"

namespace nearmiss {

/// The short account of a run: verdict, reasons, counts and findings.
[[nodiscard]] std::string RenderSummary(const RunRecord& record);

/// What a campaign loads: joints, bodies, open meshes, and allowed and excluded pairs.
[[nodiscard]] std::string RenderInspection(const RunRecord& record);

}  // namespace nearmiss
