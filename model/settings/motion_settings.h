#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/cell/monitor_settings.h"
#include "model/geometry/joint_path.h"
#include "model/settings/motion_limits.h"

namespace nearmiss {

// The initialisers on this page are the campaign file's defaults.

enum class ScenarioKind : std::uint8_t { kTrajectory, kRecording, kWaypoints, kGenerated };
inline constexpr std::array kScenarioKindNames = {"trajectory", "recording", "waypoints",
                                                  "generated"};

/// Something that happens in a scenario: on reaching a waypoint, or else at a time.
struct ScenarioEvent {
  enum class Kind : std::uint8_t { kGrasp, kRelease, kAdd, kRemove, kPhase, kDropout };

  Kind kind = Kind::kPhase;
  double at = 0;  ///< Since the start; in a scenario with a file, on that file's clock.
  int waypoint = kNone;
  int body = kNone;
  int holder = kNone;
  std::string phase = {};
  double duration = 0;
  std::optional<bool> judged = {};  ///< Of a phase: whether what follows is judged in this part.
};

/// A range from which each motion draws one value.
struct Spread {
  double low = 0;
  double high = 0;
};

/// Motion n has the joint at the nth step from its lower limit, throughout.
struct JointSteps {
  int joint = 0;
  double step = 0;
};

enum class Family : std::uint8_t { kMixed, kCollide, kNear, kFree };
inline constexpr std::array kFamilyNames = {"mixed", "collide", "near", "free"};

struct GeneratorSettings {
  Family family = Family::kMixed;
  std::vector<int> joints;  ///< Those that it draws and moves.
  std::vector<bool> aims;   ///< For each pair: whether motions are aimed at its contacts.
  double lead = 2;          ///< Seconds of travel before the contact.
  double dropout_share = 0;
  double dropout = 0.5;
};

struct ScenarioSettings {
  std::string name;
  ScenarioKind kind = ScenarioKind::kWaypoints;
  std::int64_t count = 1;

  JointPath path;                              ///< From a file, starting at time 0.
  double time_offset = 0;                      ///< The file's first time.
  std::vector<std::vector<double>> waypoints;  ///< Of a generated scenario: its base pose.
  GeneratorSettings generator;
  std::vector<ScenarioEvent> events;
  bool judged = true;         ///< From the start, until an event says otherwise.
  std::vector<double> drift;  ///< For each joint; only a free payload's may be other than 0.

  Spread speed = {1, 1};     ///< Of the top speed, or of a recording's.
  std::vector<Spread> vary;  ///< For each joint: added to every waypoint.
  std::optional<JointSteps> steps;

  DriveSettings drive;    ///< What the robots really do; the monitor believes its own.
  double duration = 120;  ///< The file's default is this much beyond the slowest plan.
  double patience = 2;    ///< The longest wait for a pause to end.
  int replans = 1;
  int retries = 1;                    ///< Resumptions towards a blockage, once no replan is left.
  std::optional<double> reset_after;  ///< From an emergency stop to the operator's reset.

  std::optional<double> clearance_cap;
  double tolerance = 1e-4;
  std::int64_t max_queries = 2'000'000;
};

enum class MonitorKind : std::uint8_t { kRuntime, kPlugin, kProcess };
inline constexpr std::array kMonitorKindNames = {"runtime", "plugin", "process"};

/// Which monitor is under test.
struct MonitorSource {
  MonitorKind kind = MonitorKind::kRuntime;
  std::filesystem::path library;
  std::vector<std::string> command;
  std::string options;
  double timeout = 10;
};

struct MotionSettings {
  MonitorSource source;
  MonitorSettings monitor;
  double response_cycles = 1;  ///< The delay allowed between a threshold and its level.
  std::vector<double> park;    ///< Empty if there is no parking pose.
  std::int64_t replan_iterations = 2000;
  std::vector<ScenarioSettings> scenarios;
  MotionLimits limits;

  [[nodiscard]] bool HasMonitoredScenario() const {
    return std::ranges::any_of(scenarios, [](const ScenarioSettings& scenario) {
      return scenario.kind != ScenarioKind::kTrajectory;
    });
  }
};

}  // namespace nearmiss
