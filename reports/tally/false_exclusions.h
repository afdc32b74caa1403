#pragma once

#include <set>

#include "reports/record/run_record.h"

namespace nearmiss {

/// An open assumption for each excluded pair that was a hazard in no sample, and that a search
/// found to be one, since no criterion counts such a miss. Another stands for the excluded pairs
/// among those whose search the time limit cut. Lists alone make no claim on other poses.
[[nodiscard]] Assumptions FalseExclusions(const PartRecord& record, const std::set<int>& cut_short);

}  // namespace nearmiss
