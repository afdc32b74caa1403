#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/judge/display.h"
#include "harness/scenario/motion_judge.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss {
namespace {

constexpr int kEvenFrames = 72;
// On each side of the critical time, each half as far from it as the one before.
constexpr int kCloseFrames = 7;
// More frames go where a joint moves by over the step, in radians or metres. Away from the critical
// time, the step grows by this share of the way from there.
constexpr int kMostAddedFrames = 90;
constexpr double kFrameStep = 0.02;
constexpr double kFrameStepGrowth = 0.2;
constexpr std::size_t kMostReported = 240;
constexpr std::size_t kMostEvents = 40;
constexpr std::size_t kMostLevels = 400;
// Metres. Finer than a plot shows.
constexpr double kFrameTolerance = 1e-4;

/// Halves the gap that is coarsest, again and again. `times` are sorted.
void AddFramesWhereFast(const Simulated& simulated, double critical, std::vector<double>& times) {
  constexpr double kShortestGap = 1e-4;  // Seconds. A payload that is put in place jumps.
  std::vector<double> from;
  std::vector<double> to;
  const auto travel = [&](double start, double end) {
    simulated.At(start).path.At(start, from);
    simulated.At(end).path.At(end, to);
    double most = 0;
    for (std::size_t j = 0; j < from.size(); ++j) most = std::max(most, std::abs(to[j] - from[j]));
    return most;
  };
  for (int added = 0; added < kMostAddedFrames; ++added) {
    std::pair<double, std::size_t> coarsest = {1, 0};
    for (std::size_t i = 1; i < times.size(); ++i) {
      if (times[i] - times[i - 1] < kShortestGap) continue;
      const double middle = std::midpoint(times[i - 1], times[i]);
      const double way = std::min(travel(times[i - 1], critical), travel(times[i], critical));
      const double moved = travel(times[i - 1], middle) + travel(middle, times[i]);
      coarsest = std::max(coarsest, {moved / (kFrameStep + kFrameStepGrowth * way), i});
    }
    const std::size_t i = coarsest.second;
    if (i == 0) return;
    times.insert(times.begin() + i, std::midpoint(times[i - 1], times[i]));
  }
}

/// They lie in the stretches that are judged, if there are any.
std::vector<double> FrameTimes(const Simulated& simulated, const MotionWitness& witness) {
  double start = kInfinity;
  double end = 0;
  for (const auto& [scenario_cell, path] : simulated.segments) {
    if (!scenario_cell.is_judged()) continue;
    start = std::min(start, path.times.front());
    end = path.times.back();
  }
  if (start == kInfinity) return {0};
  const double critical = simulated.clock.Elapsed(witness.critical_time);
  std::vector<double> times = {critical};
  for (int i = 0; i <= kEvenFrames; ++i) times.push_back(start + (end - start) * i / kEvenFrames);
  for (int i = 0; i < kCloseFrames; ++i) {
    const double step = std::ldexp((end - start) / kEvenFrames, -i);
    times.insert(times.end(), {critical - step, critical + step});
  }
  for (const MotionOutcome& outcome : witness.outcomes) {
    times.push_back(simulated.clock.Elapsed(outcome.least_time));
  }
  for (double& time : times) time = std::clamp(time, start, end);
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  AddFramesWhereFast(simulated, critical, times);
  std::erase_if(times, [&](double time) { return !simulated.At(time).scenario_cell.is_judged(); });
  return times;
}

std::vector<std::int32_t> MoverPoses(const Cell& described, const Cell& now,
                                     const std::vector<double>& q) {
  constexpr double kLargestSteps = 2e9;
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(now, q, X_WL);
  std::vector<std::int32_t> poses;
  for (std::size_t body = 0; body < now.bodies.size(); ++body) {
    if (RigidRoot(described, described.bodies[body].link) == 0) continue;
    for (const double value : ToPoseRecord(X_WL[now.bodies[body].link])) {
      poses.push_back(static_cast<std::int32_t>(
          std::clamp(std::round(value / kMotionPoseStep), -kLargestSteps, kLargestSteps)));
    }
  }
  return poses;
}

void KeepMovingPoses(const std::vector<std::vector<std::int32_t>>& frames, MotionWitness& witness) {
  constexpr int kSize = std::tuple_size_v<PoseRecord>;
  witness.first_poses = frames.front();
  for (int mover = 0; mover < std::ssize(frames.front()) / kSize; ++mover) {
    const auto moves = [&](const std::vector<std::int32_t>& frame) {
      return !std::ranges::equal(std::span(frame).subspan(mover * kSize, kSize),
                                 std::span(frames.front()).subspan(mover * kSize, kSize));
    };
    if (std::ranges::any_of(frames, moves)) witness.moving.push_back(mover);
  }
  for (const std::vector<std::int32_t>& frame : frames) {
    for (const int mover : witness.moving) {
      std::copy_n(frame.begin() + mover * kSize, kSize, std::back_inserter(witness.poses));
    }
  }
}

/// The `most` items around the critical time.
template <class Item, class Time>
void KeepAround(double critical, std::size_t most, Time time, std::vector<Item>& items) {
  if (items.size() <= most) return;
  const auto kept = static_cast<std::ptrdiff_t>(most);
  const std::ptrdiff_t middle = std::ranges::lower_bound(items, critical, {}, time) - items.begin();
  const auto first = std::clamp<std::ptrdiff_t>(middle - kept * 3 / 4, 0, std::ssize(items) - kept);
  items = {items.begin() + first, items.begin() + first + kept};
}

void AddResponses(const Simulated& simulated, MotionWitness& witness) {
  const FileClock& clock = simulated.clock;
  const std::vector<CycleNote>& cycles = simulated.cycles;
  const std::size_t stride = cycles.size() / kMostReported + 1;
  std::size_t last_bin = cycles.size();
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const CycleNote& cycle = cycles[i];
    if (i == 0 || cycle.level != cycles[i - 1].level) {
      witness.levels.emplace_back(clock.Shown(cycle.time), cycle.level);
    }
    if (!std::isfinite(cycle.distance)) continue;
    if (last_bin != i / stride) witness.reported.emplace_back(0, kInfinity);
    last_bin = i / stride;
    if (cycle.distance < witness.reported.back().second) {
      witness.reported.back() = {clock.Shown(cycle.time), cycle.distance};
    }
  }
  KeepAround(witness.critical_time, kMostLevels, &std::pair<double, Level>::first, witness.levels);
  witness.events = simulated.events;
  for (MotionEvent& event : witness.events) event.time = clock.Shown(event.time);
  KeepAround(witness.critical_time, kMostEvents, &MotionEvent::time, witness.events);
  witness.omitted_events = std::ssize(simulated.events) - std::ssize(witness.events);
}

}  // namespace

void AddFrames(const MotionCase& motion, const Simulated& simulated, const Cell& described,
               MotionWitness& witness) {
  const bool seeks_pair = witness.pair == kNone;
  double least = kInfinity;
  std::vector<std::vector<std::int32_t>> frames;
  std::vector<double> q;
  for (const double time : FrameTimes(simulated, witness)) {
    const auto& [scenario_cell, path] = simulated.At(time);
    path.At(time, q);
    const PerEnvelope<exact::MotionTruth> truths =
        scenario_cell.oracle().Judge(q, {.limits = scenario_cell.clearances(),
                                         .distance_cap = kLargestLength,
                                         .tolerance = kFrameTolerance});
    witness.times.push_back(simulated.clock.Shown(time));
    witness.q.insert(witness.q.end(), q.begin(), q.end());
    for (const Envelope envelope : kEnvelopes) {
      witness.distances[envelope].push_back(truths[envelope].least);
    }
    if (seeks_pair && truths[kWorstCase].least < least) {
      least = truths[kWorstCase].least;
      witness.pair = truths[kWorstCase].least_pair;
      if (witness.fault < MotionFault::kUndecided)
        witness.critical_time = simulated.clock.Shown(time);
    }
    frames.push_back(MoverPoses(described, scenario_cell.cell(), q));
    std::vector<int>& absent = witness.absent.emplace_back();
    for (const runtime::BodyChange& change : scenario_cell.changes()) {
      if (change.kind == runtime::BodyChange::Kind::kAbsent) absent.push_back(change.body);
    }
  }
  KeepMovingPoses(frames, witness);
  AddResponses(simulated, witness);
  if (witness.pair == kNone) return;

  const double critical = simulated.clock.Elapsed(witness.critical_time);
  const auto& [scenario_cell, path] = simulated.At(critical);
  path.At(critical, q);
  const PairTruth nearest = scenario_cell.oracle().Measure(q, witness.pair);
  Eigen::Vector3d::Map(witness.point.data()) = (nearest.p_WA + nearest.p_WB) / 2;
  const Thresholds* thresholds = scenario_cell.ThresholdsOf(motion.settings.monitor, witness.pair);
  if (thresholds == nullptr || !IsMonitored(motion.scenario.kind)) return;
  for (const Level level : kRaisedLevels) witness.thresholds.push_back(thresholds->Of(level));
}

}  // namespace nearmiss
