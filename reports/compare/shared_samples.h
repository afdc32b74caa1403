#pragma once

#include "reports/compare/comparison.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

/// Finds the configurations that both runs judged, and counts the verdicts that flipped. Samplers
/// of one kind are walked side by side for as long as they agree. The candidate's list rows and
/// witnesses, which come in any order, are looked for throughout the baseline.
[[nodiscard]] SharedSamples FindSharedSamples(const PartReader& baseline,
                                              const PartReader& candidate);

}  // namespace nearmiss
