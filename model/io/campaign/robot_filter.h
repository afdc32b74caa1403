#pragma once

#include <map>
#include <set>
#include "model/io/campaign/robot_table.h"

namespace nearmiss {

using BodyPair = std::pair<int, int>;

[[nodiscard]] inline BodyPair Ordered(int a, int b) { return {std::min(a, b), std::max(a, b)}; }

struct PairReason {
  PairSource source;
  std::string reason;
};
using Reasons = std::map<BodyPair, PairReason>;

/// What the robots' files say of the cell's pairs.
struct PairFilter {
  Reasons allowed;
  Reasons excluded;
  std::set<BodyPair> enabled;
  std::set<BodyPair> partly_skipped;  ///< The checker skips some of their shapes, but not all.
};

/// Adds what one robot's SRDF and model say. A pair that the SRDF allows is excluded too, since the
/// checker skips it whether or not the allowance stands.
void AddRobotFilter(const RobotExtras& extras, int robot, const Cell& cell, PairFilter& filter);

}  // namespace nearmiss
