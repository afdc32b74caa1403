#pragma once

#include "harness/campaign/rig.h"
#include "reports/record/ledger.h"

namespace nearmiss {

/// Fills in each finding's true distance, nearest points and poses.
void MeasureWitnesses(const Rig& rig, RunRecord& record);

/// The same for those of these findings that are not measured yet.
void MeasureWitnesses(const Rig& rig, const std::vector<Finding*>& findings);

/// Makes a finding of any failure that the rig's checker has had since this was last called, in
/// case it is in no sample.
void KeepFailure(const Rig& rig, int part, Ledger& ledger);

/// Has the auditor re-judge each witness's pair, on all threads.
/// @throws exact::AuditFailure if it disagrees.
void AuditWitnesses(const Rig& rig, RunRecord& record);

}  // namespace nearmiss
