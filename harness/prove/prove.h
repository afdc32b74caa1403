#pragma once

#include "harness/campaign/rig.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Sets `record.proof`, on all threads, if the campaign asks for a proof in its runs.
void AddProof(const Rig& rig, RunRecord& record);

}  // namespace nearmiss
