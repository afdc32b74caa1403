#include "harness/load/motion_gap.h"

#include <cmath>
#include <numeric>

#include "base/supervision.h"
#include "model/geometry/chain_gap.h"

namespace nearmiss {
namespace {

// A spline may leave a row and come back to it, so each piece is first cut into these.
constexpr int kPartsOfAPiece = 8;
// Radians and metres, summed over the joints. Between two poses this near, a point 10 m out leaves
// its chord by 5 micrometres at most.
constexpr double kGapStep = 2e-3;

/// The start and the end of each.
std::vector<std::pair<double, double>> JudgedStretches(const ScenarioSettings& scenario) {
  const double end = scenario.path.times.back();
  std::vector<std::pair<double, double>> stretches;
  bool is_judged = scenario.judged;
  if (is_judged) stretches.emplace_back(0, end);
  for (const ScenarioEvent& event : scenario.events) {
    if (event.judged.value_or(is_judged) == is_judged) continue;
    is_judged = !is_judged;
    if (is_judged) {
      stretches.emplace_back(std::min(event.at, end), end);
    } else {
      stretches.back().second = std::min(event.at, end);
    }
  }
  return stretches;
}

}  // namespace

MotionGap WidestGap(const Cell& cell, const ScenarioSettings& scenario) {
  const JointPath& path = scenario.path;
  MotionGap widest{scenario.name, "", 0, cell.second_grasps.front().tolerance};
  std::vector<double> q;
  std::vector<double> q_end;
  const auto measure = [&](double time) {
    ThrowIfCancelled();
    path.At(time, q);
    const auto [grasp, gap] = ChainGap(cell, q);
    if (!widest.payload.empty() && gap / grasp->tolerance <= widest.gap / widest.tolerance) return;
    widest = {scenario.name, cell.bodies[grasp->body].name, gap, grasp->tolerance,
              scenario.time_offset + time};
  };
  // `q` is at `from`, and ends at `to`.
  const auto follow = [&](double from, double to) {
    path.At(to, q_end);
    const double travel = std::transform_reduce(q.begin(), q.end(), q_end.begin(), 0.0, std::plus(),
                                                [](double a, double b) { return std::abs(a - b); });
    const auto steps = 1 + static_cast<std::int64_t>(travel / kGapStep);
    for (std::int64_t step = 1; step <= steps; ++step)
      measure(std::lerp(from, to, static_cast<double>(step) / static_cast<double>(steps)));
  };
  for (auto [from, end] : JudgedStretches(scenario)) {
    measure(from);
    while (from < end) {
      const double to = std::min(path.times[path.KnotBefore(from) + 1], end);
      for (int part = 0; part < kPartsOfAPiece; ++part) {
        follow(std::lerp(from, to, static_cast<double>(part) / kPartsOfAPiece),
               std::lerp(from, to, static_cast<double>(part + 1) / kPartsOfAPiece));
      }
      from = to;
    }
  }
  return widest;
}

}  // namespace nearmiss
