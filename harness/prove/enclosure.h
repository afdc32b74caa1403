#pragma once

#include <span>
#include <vector>

#include "harness/campaign/rig.h"
#include "reports/proof/proof_record.h"

namespace nearmiss {

/// Bounds each body's protrusion from the shapes that the checker is known to treat as solids, on
/// all threads. A pair is proven if its two bounds sum to at most one of its `rooms`; bounds are
/// made as fine as it takes to show that.
[[nodiscard]] std::vector<BodyProof> BoundProtrusions(const Rig& rig,
                                                      std::span<const PerEnvelope<double>> rooms);

}  // namespace nearmiss
