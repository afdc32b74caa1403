#pragma once

#include <array>

#include "oracles/fit/pair_bounds.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss::fit {

/// Shows that a pair's models are near enough to raise an alarm throughout a box of joint values.
/// An instance serves one thread.
class SureAlarm {
 public:
  /// The checker takes the shapes of the pair's two models in `cell` for solids, and alarms if the
  /// signed distance of any two is at most `limit`. Neither model is empty.
  SureAlarm(const Cell& cell, int pair, double limit);

  struct Found {
    bool at_center = false;
    bool throughout = false;
  };

  /// Of the box that `bounds` has taken. Each is true only if it is proven.
  [[nodiscard]] Found In(const PairBounds& bounds);

 private:
  int pair_;
  double limit_;
  std::array<int, 2> links_;
  std::array<ModelDistance, 2> models_;
  runtime::RuntimeChecker guide_;  ///< It only suggests where the models meet.
};

}  // namespace nearmiss::fit
