#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/motion_record.h"

namespace nearmiss {

/// For the joints of a hunt for edges, and every pair, in the worst case, as docs/planners.md
/// argues.
[[nodiscard]] ProvenStep ProveStep(const PreparedCell& prepared, const ScenarioSettings& scenario);

}  // namespace nearmiss
