#pragma once

#include <map>
#include <string>

#include "model/cell/cell.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// A digest of each piece of the truth that a record does not hold exactly, under a name in words.
/// Each depends on the meaning, to a nanometre: not on paths, units, the order of triangles and
/// shapes, or links that carry nothing. Users' baselines hold them, so no name or recipe may
/// change. `motion` may be null.
[[nodiscard]] std::map<std::string, std::string> TruthDigests(const Cell& cell,
                                                              const MotionSettings* motion);

}  // namespace nearmiss
