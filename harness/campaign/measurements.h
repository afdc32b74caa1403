#pragma once

#include "harness/campaign/rig.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Reads the clearances of the campaign's `[[measurement]]` files into the record, each beside the
/// oracle's distance and δ. @throws InputError for the first bad row.
void AddMeasurements(const Rig& rig, RunRecord& record);

}  // namespace nearmiss
