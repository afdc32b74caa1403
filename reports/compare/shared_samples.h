#pragma once

#include "reports/compare/comparison.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

/// Walks each pair of like samplers from their starts, for as long as they drew the same
/// configurations, and counts the verdicts that flipped.
[[nodiscard]] SharedSamples FindSharedSamples(const LogReader& baseline,
                                              const LogReader& candidate);

}  // namespace nearmiss
