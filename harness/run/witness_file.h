#pragma once

#include <filesystem>

#include "reports/record/run_record.h"

namespace nearmiss {

/// Where a part's witnesses go, if the user has named `named`. In a folder that is witnesses.csv
/// or, with phases, witnesses.PHASE.csv. A file is for all phases if they have the same joints, and
/// otherwise gets the phase's name in the same way.
[[nodiscard]] std::filesystem::path WitnessFileOf(const RunRecord& run, const PartRecord& part,
                                                  std::filesystem::path named);

/// Adds the findings' witnesses, without loss of digits, to a CSV file that a list sampler reads.
/// Rows that are there stay, and none is repeated. Returns how many were added.
/// @throws InputError if the file exists with other columns.
std::int64_t KeepWitnesses(const CellRecord& cell, const std::vector<Finding>& findings,
                           const std::filesystem::path& file);

}  // namespace nearmiss
