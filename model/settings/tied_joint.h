#pragma once

#include <string>

#include "model/cell/cell.h"

namespace nearmiss {

/// A joint that a table may have a column for, though it is not free: a locked, mimic or fixed one.
/// Its value is `multiplier * q[leader] + offset`, or just the offset. A fixed joint has none.
struct TiedJoint {
  std::string name;
  std::string short_name;  ///< Without its robot; empty if it is always written in full.
  Motion motion = Motion::kFixed;
  int leader = kNone;
  double multiplier = 1;
  double offset = 0;
};

}  // namespace nearmiss
