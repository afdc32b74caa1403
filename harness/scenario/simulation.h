#pragma once

#include "harness/scenario/replanner.h"
#include "harness/scenario/tested_monitor.h"
#include "reports/record/motion_record.h"

namespace nearmiss {

struct CycleNote {
  double time = 0;
  Level level = Level::kClear;
  double distance = 0;
  bool is_incidental = false;
  bool is_blind = false;  ///< Its input was not new.
};

/// From a motion's own seconds to the times of its file, which its events and results use.
struct FileClock {
  double start = 0;
  double rate = 1;

  [[nodiscard]] double Shown(double elapsed) const { return start + rate * elapsed; }
  [[nodiscard]] double Elapsed(double shown) const { return (shown - start) / rate; }
};

/// What really happened in one motion.
struct Simulated {
  FileClock clock;
  std::vector<MotionSegment> segments = {};
  std::vector<CycleNote> cycles = {};
  std::vector<MotionEvent> events = {};
  std::optional<double> reset_time = {};
  std::optional<double> detour_time = {};  ///< When the arms first took a new path.
  std::string failure = {};                ///< The monitor's, in its last cycle.
  ScenarioRecord figures = {};             ///< Those of the controller and the clock.

  /// At the instant of a change, the later one, unless only the earlier is judged.
  [[nodiscard]] const MotionSegment& At(double time) const;
};

/// Runs the control loop. Without a monitor, the arms just follow the plan. `replanner` is for the
/// cell as it is described.
[[nodiscard]] Simulated Simulate(const MotionCase& motion, const MotionPlan& plan,
                                 const ScenarioCell& scenario_cell, TestedMonitor* monitor,
                                 Replanner* replanner);

/// A trajectory, exactly as given.
[[nodiscard]] Simulated FollowTrajectory(const ScenarioSettings& scenario,
                                         ScenarioCell scenario_cell);

}  // namespace nearmiss
