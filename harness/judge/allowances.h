#pragma once

#include "harness/judge/prepared_cell.h"

namespace nearmiss {

/// Measures each pair that is allowed without the campaign saying so, over the joints between its
/// bodies, on all threads. Its assumption is open if one body hits the other away from the bearing.
[[nodiscard]] Assumptions MeasureAllowances(const PreparedCell& prepared);

}  // namespace nearmiss
