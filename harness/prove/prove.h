#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/diagnosis.h"

namespace nearmiss {

/// Decides, on all threads, whether any pair can be missed in any configuration. Unless it runs out
/// of time, the result depends on the campaign alone.
/// If it is cancelled, the pairs that are left stay undecided.
[[nodiscard]] std::shared_ptr<const ProofRecord> Prove(const PreparedCell& prepared);

/// Tries to prove each of these pairs apart, or else to find a hazard of it, on all threads. The
/// effort for a pair depends on the campaign and the `planned` samples alone.
[[nodiscard]] std::map<int, UntestedPair> SearchUntestedPairs(const PreparedCell& prepared,
                                                              std::int64_t planned,
                                                              const std::vector<int>& pairs);

}  // namespace nearmiss
