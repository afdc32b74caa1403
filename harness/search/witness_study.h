#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Sets each finding's `study`, on all threads, once its witness is measured. A study depends on
/// `prepared` and that finding's witness alone. Findings of cause `failure`, whose pair is
/// kNone, get none, and nor does one on which the checker fails meanwhile.
void StudyWitnesses(const PreparedCell& prepared, RunRecord& record);

}  // namespace nearmiss
