#pragma once

#include <optional>

#include "harness/scenario/scenario_cell.h"
#include "samplers/random_stream.h"

namespace nearmiss {

/// One motion of a scenario. Its random numbers depend on the scenario's name, not its place.
struct MotionCase {
  enum class Use : std::uint8_t { kPlan, kNoise, kReplanning };

  const MotionSettings& settings;
  const ScenarioSettings& scenario;
  std::uint64_t seed;
  std::int64_t number;

  [[nodiscard]] RandomStream Random(Use use) const;
};

/// What the arms are told to do. It is the same with the monitor and without.
struct MotionPlan {
  std::vector<std::vector<double>> waypoints;  ///< None for a recording.
  double speed = 1;
  std::vector<ScenarioEvent> events;
};

/// Empty if no motion of the scenario's family was found. What is drawn depends on the thresholds,
/// so a replay passes the waypoints that were `generated` before.
[[nodiscard]] std::optional<MotionPlan> PlanMotion(
    const MotionCase& motion, const ScenarioCell& scenario_cell,
    const std::vector<std::vector<double>>& generated = {});

/// A joint's range less the monitor's soft limits.
[[nodiscard]] Spread SoftRange(const Joint& joint, const MonitorSettings& monitor);

}  // namespace nearmiss
