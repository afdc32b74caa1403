#pragma once

#include "harness/campaign/rig.h"
#include "reports/search/search_record.h"

namespace nearmiss {

/// Sets every load, error and temperature so as to bring the pair together, and finds the share of
/// them at which it is a hazard, if there is one. `truth` is the oracle's for that pair at `q`.
/// Callable from many threads.
[[nodiscard]] ActualDeflection FindActualDeflection(const Rig& rig, int pair,
                                                    std::span<const double> q,
                                                    const PairTruth& truth);

}  // namespace nearmiss
