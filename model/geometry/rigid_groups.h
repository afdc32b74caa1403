#pragma once

#include <vector>
#include "model/cell/cell.h"

namespace nearmiss {

/// For each body, a number that it shares with just those bodies that can neither move nor deflect
/// against it: no joint lies between them, nothing that bends, no change of thermal strain and no
/// uncertain pose. Obstacles all share one. If any is uncertain, no other body has that number.
[[nodiscard]] std::vector<int> FindRigidGroups(const Cell& cell);

/// Whether any length of a boom, or a link with a table of deflections, lies between two bodies
/// that no joint moves against each other.
[[nodiscard]] bool BendAgainstEachOther(const Cell& cell, int body, int other);

/// Whether the pose of one such body against the other is uncertain.
[[nodiscard]] bool ShiftAgainstEachOther(const Cell& cell, int body, int other);

/// The links whose joints move two links against each other: those above the first, from it
/// upwards, and then those above the second.
[[nodiscard]] std::vector<int> MovingLinksBetween(const Cell& cell, int link_a, int link_b);

}  // namespace nearmiss
