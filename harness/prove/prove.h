#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Decides, on all threads, whether any pair can be missed in any configuration. Unless it runs out
/// of time, the result depends on the campaign alone.
/// If it is cancelled, the pairs that are left stay undecided.
[[nodiscard]] std::shared_ptr<const ProofRecord> Prove(const PreparedCell& prepared);

}  // namespace nearmiss
