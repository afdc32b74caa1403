#pragma once

#include "harness/load/campaign.h"

namespace nearmiss {

/// Sorts out the pairs that have no joint between their bodies, and only deflect against each
/// other. Those that touch at rest are fastened together, and become allowed. Those that only heat
/// or an uncertain pose could bring nearer, but not within their clearance, are no pair.
void SettleJoinedPairs(Campaign& campaign);

}  // namespace nearmiss
