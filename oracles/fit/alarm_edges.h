#pragma once

#include <vector>

#include "oracles/fit/close_approaches.h"

namespace nearmiss::fit {

/// A configuration in which it is up to one body's model whether there is an alarm.
struct AlarmEdge {
  /// A part of another body's model, with the pair's margin, in this body's frame.
  struct Ball {
    Eigen::Vector3d p_B;
    double radius;
  };

  std::vector<Ball> balls;  ///< There is an alarm if the model touches any of them.
  double share = 0;         ///< Of the configurations without an alarm.
};

/// For each body.
using AlarmEdges = std::vector<std::vector<AlarmEdge>>;

/// Finds those of `samples` in which the models of `cell` only just raise an alarm, or only just
/// raise none, on all threads. A model that encloses its truth alarms in every hazard, so only
/// false alarms can be saved, and no oracle is needed. Only `fitted` bodies get edges. `reach` is
/// that of CloseApproaches.
[[nodiscard]] AlarmEdges FindAlarmEdges(const Cell& cell, Configurations samples, double reach);

}  // namespace nearmiss::fit
