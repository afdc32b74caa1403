#pragma once

#include <cstdint>
#include <vector>

#include "model/geometry/joint_path.h"

// What loggers do to one joint's values, and how to undo it. Each path has that joint alone.

namespace nearmiss {

/// Seconds. Rows that are at most this far apart sample a motion; others are a planner's points.
/// It is 10 Hz, the slowest usual rate of a log, with room for jitter.
constexpr double kDenseStep = 0.11;

/// What the speeds around it make of a step of over half a turn.
enum class Wrap : std::uint8_t {
  kLongWay,  ///< The joint did turn that far.
  kLikely,   ///< The angle may have wrapped, but a plan could have these rows too.
  kShown,    ///< The angle wrapped.
};

struct LongStep {
  std::size_t knot = 0;  ///< The one after it.
  Wrap wrap = Wrap::kLongWay;
  bool is_too_fast = false;  ///< For any joint, if it went the long way.
};

[[nodiscard]] std::vector<LongStep> FindLongSteps(const JointPath& path);

/// Makes these steps, which are in order, go the short way round.
void Unwrap(const std::vector<LongStep>& steps, JointPath& path);

/// Where a logger wrote faster than the sensor was read, puts the repeated values on the line from
/// one reading to the next. Returns how many it changed.
std::int64_t FillHeldRows(JointPath& path);

}  // namespace nearmiss
