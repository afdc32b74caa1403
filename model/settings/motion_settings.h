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

enum class ScenarioKind : std::uint8_t {
  kTrajectory,
  kRecording,
  kWaypoints,
  kGenerated,
  kChecker,  ///< The checker is asked along a trajectory.
  kEdges     ///< A hunt for a planner's edges that pass the checker, and collide.
};
inline constexpr std::array kScenarioKindNames = {"trajectory", "recording", "waypoints",
                                                  "generated",  "checker",   "edges"};

[[nodiscard]] constexpr bool TestsChecker(ScenarioKind kind) {
  return kind == ScenarioKind::kChecker || kind == ScenarioKind::kEdges;
}
[[nodiscard]] constexpr bool IsMonitored(ScenarioKind kind) {
  return kind != ScenarioKind::kTrajectory && !TestsChecker(kind);
}
[[nodiscard]] constexpr bool FollowsFile(ScenarioKind kind) {
  return kind == ScenarioKind::kTrajectory || kind == ScenarioKind::kRecording ||
         kind == ScenarioKind::kChecker;
}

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

/// How a planner measures an edge, from the joints' moves.
enum class Metric : std::uint8_t { kSum, kEuclidean, kMax };
inline constexpr std::array kMetricNames = {"sum", "euclidean", "max"};

/// How a planner checks an edge: at its ends, and at even steps between them.
struct EdgeSettings {
  Metric metric = Metric::kSum;
  double step = 0;    ///< The longest.
  double extent = 0;  ///< From all the joints' lower limits to their upper ones.

  [[nodiscard]] double Length(const Eigen::VectorXd& moves) const {
    if (metric == Metric::kEuclidean) return moves.norm();
    return metric == Metric::kSum ? moves.lpNorm<1>() : moves.lpNorm<Eigen::Infinity>();
  }
};

struct ScenarioSettings {
  std::string name;
  ScenarioKind kind = ScenarioKind::kWaypoints;
  std::int64_t count = 1;

  std::string file;                            ///< Relative to the campaign; the first of several.
  JointPath path;                              ///< From a file, starting at time 0.
  bool is_timed = true;                        ///< If not, row n is at time n.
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

  double cycle = 0.01;  ///< Seconds between two questions to the checker.
  EdgeSettings edges;
  CheckerLimits checker_limits;

  std::vector<double> tracking_errors;  ///< For each joint, or none.
  std::optional<double> clearance_cap;
  double tolerance = 1e-4;
  std::int64_t max_queries = 2'000'000;

  /// Of a folder, a scenario for each motion in it. They take turns, and this has no path.
  std::vector<ScenarioSettings> members;

  /// Itself, unless it is a folder.
  [[nodiscard]] std::span<const ScenarioSettings> Members() const {
    return members.empty() ? std::span(this, 1) : members;
  }
  [[nodiscard]] const ScenarioSettings& MemberFor(std::int64_t motion) const {
    return Members()[motion % std::ssize(Members())];
  }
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
    return std::ranges::any_of(scenarios, IsMonitored, &ScenarioSettings::kind);
  }
  [[nodiscard]] bool HasCheckerScenario() const {
    return std::ranges::any_of(scenarios, TestsChecker, &ScenarioSettings::kind);
  }
  [[nodiscard]] bool HasTrackingError() const {
    return std::ranges::any_of(scenarios,
                               [](const auto& one) { return !one.tracking_errors.empty(); });
  }
};

}  // namespace nearmiss
