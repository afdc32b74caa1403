#pragma once

#include "harness/campaign/rig.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Fills in each finding's true distance, nearest points and poses.
void MeasureWitnesses(const Rig& rig, RunRecord& record);

/// The same for those of these findings that are not measured yet.
void MeasureWitnesses(const Rig& rig, const std::vector<Finding*>& findings);

/// Has the auditor re-judge each witness's pair, on all threads.
/// @throws exact::AuditFailure if it disagrees.
void AuditWitnesses(const Rig& rig, RunRecord& record);

}  // namespace nearmiss
