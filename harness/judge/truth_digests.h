#pragma once

#include <map>
#include <string>

#include "harness/load/campaign.h"

namespace nearmiss {

/// A digest of each piece of the truth that a record does not hold exactly, under a name in words.
/// Each depends on the meaning, to a nanometre: not on paths, units, the order of triangles and
/// shapes, or links that carry nothing. Users' baselines hold them, so no name or recipe may
/// change.
[[nodiscard]] std::map<std::string, std::string> TruthDigests(const Campaign& campaign);

}  // namespace nearmiss
