#include <tbb/task_arena.h>

#include <algorithm>

#include "base/supervision.h"
#include "harness/prove/enclosure.h"
#include "harness/prove/proof_audit.h"
#include "harness/scenario/checker_tests.h"
#include "oracles/exact/motion/travel_bounds.h"

namespace nearmiss {
namespace {

// Of `proof.boxes`. A pair that can be shown to stay apart mostly is so soon.
constexpr std::int64_t kStepBoxDivisor = 20;

/// The most that a step of length 1 can give, with these slopes for the joints.
double SteepestSlope(const Eigen::VectorXd& slopes, Metric metric) {
  if (metric == Metric::kEuclidean) return slopes.norm();
  return metric == Metric::kSum ? slopes.maxCoeff() : slopes.sum();
}

/// For each pair, how far it is from a hazard at least, wherever the checker gives no alarm.
std::vector<double> RoomsWithoutAlarm(const PreparedCell& prepared,
                                      const fit::Separator& separator) {
  const MarginNeeds needs(prepared, separator);
  const Cell& cell = prepared.checked_cell();
  std::vector<BodyProof> bodies = BoundProtrusions(prepared, needs.rooms);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies[i].protrusion) AuditProtrusion(prepared, i, *bodies[i].protrusion);
    // Even if it is only a surface: from a clear start, nothing gets inside without crossing it.
    if (cell.bodies[i].model == cell.bodies[i].truth && !prepared.HasShapesOfItsOwn(cell.bodies[i]))
      bodies[i].protrusion = std::min(bodies[i].protrusion.value_or(0), 0.0);
  }
  std::vector<double> rooms;
  rooms.reserve(cell.pairs.size());
  for (const Pair& pair : cell.pairs) {
    rooms.push_back(needs.rooms[rooms.size()][kWorstCase] -
                    bodies[pair.a].protrusion.value_or(kInfinity) -
                    bodies[pair.b].protrusion.value_or(kInfinity));
  }
  return rooms;
}

ProvenStep ProveStepAlone(const PreparedCell& prepared, const ScenarioSettings& scenario) {
  const Cell& cell = prepared.campaign.cell;
  const fit::Separator separator(prepared.truth);
  const auto stays_apart = [&](int pair) {
    const std::int64_t boxes = prepared.campaign.proof.boxes;
    const fit::Separation found = separator.Separate(
        pair, kWorstCase,
        {cell.pairs[pair].excluded ? boxes : boxes / kStepBoxDivisor, IsCancelled});
    ThrowIfCancelled();
    return found.outcome == fit::Separation::Outcome::kApart;
  };
  const std::vector<double> rooms = RoomsWithoutAlarm(prepared, separator);
  const exact::TravelBounds bounds(*prepared.truth, cell.joints);
  ProvenStep proven{scenario.edges.extent};
  std::vector<std::pair<double, int>> steps;
  for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
    if (cell.pairs[pair].excluded) {
      if (proven.excluded_pair == kNone && !stays_apart(pair)) proven.excluded_pair = pair;
      continue;
    }
    const Eigen::VectorXd all = bounds.distance.col(pair) + bounds.deflection.col(pair);
    const double slope = SteepestSlope(all(scenario.generator.joints), scenario.edges.metric);
    // To touch between two poses, the pair must use up the room at both.
    if (slope > 0 || rooms[pair] < 0) steps.emplace_back(2 * rooms[pair] / slope, pair);
  }
  std::ranges::sort(steps);
  for (const auto& [step, pair] : steps) {
    if (step >= scenario.edges.extent) break;
    if (stays_apart(pair)) continue;
    proven.step = step > 0 ? std::optional(step) : std::nullopt;
    proven.pair = pair;
    break;
  }
  return proven;
}

}  // namespace

ProvenStep ProveStep(const PreparedCell& prepared, const ScenarioSettings& scenario) {
  // While it waits for its loops, this thread must take up no other unit of the run.
  return tbb::this_task_arena::isolate([&] { return ProveStepAlone(prepared, scenario); });
}

}  // namespace nearmiss
