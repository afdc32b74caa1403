#include "harness/scenario/path_progress.h"

#include <algorithm>
#include <cmath>

namespace nearmiss {
namespace {

/// `xs` does not fall, and starts at or below `x`.
double InterpolateAt(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  if (next == xs.size()) return ys.back();
  return std::lerp(ys[next - 1], ys[next], (x - xs[next - 1]) / (xs[next] - xs[next - 1]));
}

}  // namespace

PathProgress::PathProgress(const Simulated& simulated, const DriveSettings& drive) {
  const std::vector<bool> passive = PassiveJoints(simulated.segments.front().scenario_cell.cell());
  for (const MotionSegment& segment : simulated.segments) {
    const JointPath& path = segment.path;
    for (std::size_t knot = 1; knot < path.times.size(); ++knot) {
      double step = 0;
      for (std::size_t j = 0; j < passive.size(); ++j) {
        const double move = std::abs(path.Knot(knot)[j] - path.Knot(knot - 1)[j]);
        if (!passive[j]) step = std::max(step, move / drive.joints[j].speed);
      }
      times_.push_back(path.times[knot]);
      travels_.push_back(travels_.back() + step);
    }
  }
}

double PathProgress::TravelAt(double time) const { return InterpolateAt(times_, travels_, time); }

double PathProgress::TimeAt(double travel) const { return InterpolateAt(travels_, times_, travel); }

}  // namespace nearmiss
