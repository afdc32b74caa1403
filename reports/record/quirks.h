#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// The assumptions of the kind "model-quirk" that are about either body of the finding.
[[nodiscard]] std::vector<const Assumption*> QuirksOf(const PartRecord& record,
                                                      const Finding& finding);

}  // namespace nearmiss
