#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// An open assumption for each excluded pair that no sample came near, and that a search found to
/// be a hazard. No criterion counts such a miss. Lists alone make no claim on other poses.
[[nodiscard]] Assumptions FalseExclusions(const PartRecord& record);

}  // namespace nearmiss
