#pragma once

#include "reports/record/proof_record.h"

namespace nearmiss {

/// Why it is not proven, the most important first.
[[nodiscard]] std::vector<Reason> ProofReasons(const ProofRecord& proof, const CellRecord& cell,
                                               const Assumptions& assumptions);

}  // namespace nearmiss
