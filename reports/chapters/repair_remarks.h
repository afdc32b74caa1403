#pragma once

#include "reports/record/fit_report.h"

namespace nearmiss {

/// What a repair did beyond growing the links' shapes, to follow the fit's summary. It may be
/// empty.
[[nodiscard]] std::string RenderRepairRemarks(const FitReport& report);

}  // namespace nearmiss
