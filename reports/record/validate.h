#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// Checks that a record from a file can be indexed as its readers do.
/// @throws std::runtime_error naming the member that cannot.
void Validate(const PartRecord& record);

}  // namespace nearmiss
