#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// The files, keys, program and machine that differ.
[[nodiscard]] std::vector<std::string> FindDifferences(const Provenance& baseline,
                                                       const Provenance& candidate);

}  // namespace nearmiss
