#pragma once

#include "reports/record/run_record.h"

namespace nearmiss {

/// What leaves a part inconclusive whatever its criteria: unfinished work, an open assumption, or
/// samples that could not have told a faulty checker from a sound one.
[[nodiscard]] std::vector<Reason> Doubts(const PartRecord& part);

[[nodiscard]] Reason ReasonOf(const Assumption& open);

}  // namespace nearmiss
