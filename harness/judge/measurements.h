#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// Reads the clearances of the campaign's `[[measurement]]` files into the record, each beside the
/// oracle's distance and δ. @throws InputError for the first bad row.
void AddMeasurements(const PreparedCell& prepared, PartRecord& record);

}  // namespace nearmiss
