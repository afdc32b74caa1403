#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/search_record.h"

namespace nearmiss {

/// Sets every load, error and temperature so as to bring the pair together, and finds the share of
/// them at which it is a hazard, if there is one. `truth` is the oracle's for that pair at `q`.
/// Callable from many threads.
[[nodiscard]] ActualDeflection FindActualDeflection(const PreparedCell& prepared, int pair,
                                                    std::span<const double> q,
                                                    const PairTruth& truth);

}  // namespace nearmiss
