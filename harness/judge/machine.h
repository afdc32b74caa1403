#pragma once

#include "model/settings/campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss {

[[nodiscard]] const char* Version();

/// Fills in the program's version, the checker's build, the machine, and the time now.
void RecordEnvironment(CheckerKind checker, Provenance& provenance);

}  // namespace nearmiss
