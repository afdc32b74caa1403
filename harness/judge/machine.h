#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// Fills in the program's version, the machine, and the time now.
void RecordEnvironment(Provenance& provenance);

}  // namespace nearmiss
