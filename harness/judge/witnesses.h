#pragma once

#include <vector>

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"
#include "reports/tally/run_tally.h"

namespace nearmiss {

/// Fills in the true distance, nearest points and poses of each finding that lacks them.
void MeasureWitnesses(const PreparedCell& prepared, const std::vector<Finding*>& findings);

/// Makes a finding of any failure that `prepared.checker` has had since this was last
/// called, in case it is in no sample.
void KeepFailure(const PreparedCell& prepared, int part, RunTally& run_tally);

/// Has the auditor re-judge each witness's pair, on all threads.
/// @throws exact::AuditFailure if it disagrees.
void AuditWitnesses(const PreparedCell& prepared, const std::vector<Finding>& findings);

/// Gives each measured witness that is in contact its `depth`, unless it has one.
/// docs/witnesses.md argues the bound.
void BoundDepths(const PreparedCell& prepared, const std::vector<Finding*>& findings);

}  // namespace nearmiss
