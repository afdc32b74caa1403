#pragma once

#include <vector>

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Gives each measured witness that is in contact its `depth`, unless it has one.
/// docs/witnesses.md argues the bound.
void BoundDepths(const PreparedCell& prepared, const std::vector<Finding*>& findings);

}  // namespace nearmiss
