#pragma once

#include <vector>
#include "model/cell/cell.h"

namespace nearmiss {

/// For each body, a number that it shares with just those bodies that can neither move nor deflect
/// against it: no joint lies between them, no length of a boom, and no change of thermal strain.
[[nodiscard]] std::vector<int> FindRigidGroups(const Cell& cell);

/// Whether any length of a boom lies between two bodies that no joint moves against each other.
[[nodiscard]] bool BendAgainstEachOther(const Cell& cell, int body, int other);

}  // namespace nearmiss
