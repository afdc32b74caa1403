#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// The ways in which the candidate's campaign asks less of the checker than the baseline's.
[[nodiscard]] std::vector<std::string> FindWeakenings(const PartRecord& baseline,
                                                      const PartRecord& candidate);

/// The files, keys, program and machine that differ.
[[nodiscard]] std::vector<std::string> FindDifferences(const Provenance& baseline,
                                                       const Provenance& candidate);

}  // namespace nearmiss
