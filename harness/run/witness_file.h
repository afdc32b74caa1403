#pragma once

#include <filesystem>

#include "reports/record/run_record.h"

namespace nearmiss {

/// Adds the findings' witnesses, without loss of digits, to a CSV file that a list sampler reads.
/// Rows that are there stay, and none is repeated. Returns how many were added.
/// @throws InputError if the file exists with other columns.
std::int64_t KeepWitnesses(const PartRecord& record, const std::vector<Finding>& findings,
                           const std::filesystem::path& file);

}  // namespace nearmiss
