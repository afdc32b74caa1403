#pragma once

#include <string>

#include "reports/record/run_record.h"

namespace nearmiss::reports {

/// Who holds what, how many branches were sampled, and what the bounds then mean. Empty unless the
/// part has samples on a closed chain.
[[nodiscard]] std::string ChainSentence(const PartRecord& record);

}  // namespace nearmiss::reports
