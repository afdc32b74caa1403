#pragma once

#include <vector>

#include "harness/scenario/simulation.h"

namespace nearmiss {

/// Progress along a path: how far the arms have gone by each time, in seconds at their top speed.
/// It matches up two runs along one path at different speeds.
class PathProgress {
 public:
  PathProgress(const Simulated& simulated, const DriveSettings& drive);

  [[nodiscard]] double TravelAt(double time) const;
  /// The last time at which they have gone no further.
  [[nodiscard]] double TimeAt(double travel) const;

 private:
  std::vector<double> times_ = {0};
  std::vector<double> travels_ = {0};
};

}  // namespace nearmiss
