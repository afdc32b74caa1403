#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/cell/response_level.h"
#include "model/settings/motion_limits.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// The worst thing that happened in a motion, in order of rising severity.
enum class MotionFault : std::uint8_t {
  kNoFault,
  kNeedlessStop,
  kUndecided,
  kShortLead,
  kTooClose,
  kMissedThreshold,
  kMonitorFailed,
  kWorstCaseContact,
  kContact
};
[[nodiscard]] const char* NameOf(MotionFault fault);

/// The truth about some motions in one envelope. Each `motion` is a number within the scenario.
struct MotionOutcome {
  std::int64_t contacts = 0;
  std::int64_t undecided = 0;
  std::optional<double> clear_until;  ///< Empty if all were proven clear throughout.
  std::optional<double> first_contact_time;
  int contact_pair = -1;
  std::int64_t contact_motion = 0;

  std::optional<double> least_clearance;  ///< The cap, with no pair, if none came below it.
  std::optional<double> least_bound;
  double least_time = 0;
  int least_pair = -1;
  std::int64_t least_motion = 0;

  void Merge(const MotionOutcome& other);
};

/// Whole numbers, so that sums do not depend on their order. Most count motions.
struct MotionCounts {
  std::int64_t motions = 0;
  std::int64_t not_generated = 0;
  std::int64_t threats = 0;   ///< With no monitor, they end in contact.
  std::int64_t harmless = 0;  ///< With no monitor, they stay beyond the warning distance.
  std::int64_t moved = 0;
  std::int64_t reached_goal = 0;
  std::int64_t cut_short = 0;       ///< Still under way at the scenario's duration.
  std::int64_t skipped_events = 0;  ///< They ended before an event that is no mere label.
  std::int64_t paused = 0;
  std::int64_t emergency_stops = 0;
  std::int64_t parked = 0;
  std::int64_t needless_stops = 0;
  std::int64_t tunnelled = 0;
  std::int64_t late_stops = 0;
  std::int64_t unnoticed = 0;
  std::int64_t missed_thresholds = 0;
  std::int64_t unproven_thresholds = 0;
  std::int64_t monitor_failures = 0;
  std::int64_t timed_leads = 0;
  std::int64_t warning_lead_us = 0;
  std::int64_t cycles = 0;
  std::int64_t cycle_ns = 0;
  std::int64_t replans = 0;  ///< From a clear start to a clear goal.
  std::int64_t replans_solved = 0;
  std::int64_t replans_in_time = 0;
  std::int64_t replans_refused = 0;  ///< By the oracle.
  std::int64_t replans_impossible = 0;
  std::int64_t replan_ns = 0;
  std::int64_t audited = 0;

  void Merge(const MotionCounts& other);
};

/// Each count, under its name in logs and summaries.
[[nodiscard]] const std::vector<std::pair<const char*, std::int64_t MotionCounts::*>>&
MotionCountNames();

/// A change of the monitor's level, or with a `note`, something else that happened.
struct MotionEvent {
  double time = 0;
  Level level = Level::kClear;
  std::string note = {};
  std::string alarm = {};
  std::string phase = {};
  std::string check_class = {};
  int pair = -1;
  std::optional<double> distance = {};
  std::optional<std::array<double, 3>> point = {};
  std::vector<double> q = {};
  std::vector<double> distances = {};  ///< Of the cycles that led up to it.
};

/// Of a metre, and of a quaternion's entry: the step of a witness's poses.
constexpr double kMotionPoseStep = 1e-5;

/// One motion, kept to be drawn and replayed.
struct MotionWitness {
  std::int64_t motion = 0;
  MotionFault fault = MotionFault::kNoFault;
  std::string story;
  PerEnvelope<MotionOutcome> outcomes;
  double critical_time = 0;  ///< Of the fault, or else of the least clearance.
  int pair = -1;
  std::array<double, 3> point{};
  std::vector<double> thresholds;  ///< That pair's, from warn to stop; none without a monitor.

  std::vector<std::vector<double>> generated;  ///< Its waypoints, if they were drawn.

  std::vector<double> times;  ///< Of the frames.
  std::vector<double> q;      ///< For each frame.
  PerEnvelope<std::vector<double>> distances;
  std::vector<std::int32_t> first_poses;  ///< Of each body that can move, as in PoseRecord.
  std::vector<int> moving;                ///< Those of them that do, by their place there.
  std::vector<std::int32_t> poses;        ///< For each frame, of each of `moving`.
  std::vector<std::vector<int>> absent;   ///< For each frame, the bodies that are not there.

  std::vector<std::pair<double, double>> reported;  ///< The monitor's distance against time.
  std::vector<std::pair<double, Level>> levels;     ///< Each from its time on.
  std::vector<MotionEvent> events;
  std::int64_t omitted_events = 0;

  /// Lower is more severe; no two motions of a scenario tie.
  [[nodiscard]] std::tuple<int, double, std::int64_t> Rank() const;
};

struct ScenarioRecord {
  std::string name;
  std::string kind;
  bool monitored = false;
  std::int64_t planned = 0;
  MotionCounts counts;
  PerEnvelope<MotionOutcome> outcomes;
  std::optional<double> least_warning_lead;
  double worst_cycle_time = 0;
  double worst_replan_time = 0;
  std::vector<MotionWitness> witnesses;  ///< The most severe few.

  /// Adds other motions of this scenario.
  void Merge(const ScenarioRecord& other);
  [[nodiscard]] std::string WitnessId(const MotionWitness& witness) const;
};

struct MotionRecord {
  std::string monitor;  ///< In words.
  bool users_monitor = false;
  MotionLimits limits;
  std::vector<ScenarioRecord> scenarios;

  /// The monitored scenarios, as one without witnesses.
  [[nodiscard]] ScenarioRecord Monitored() const;
};

/// What one unit of work adds to a scenario.
struct MotionUnit {
  std::size_t scenario = 0;
  ScenarioRecord results;
};

void to_json(nlohmann::json&, const MotionRecord&);
void from_json(const nlohmann::json&, MotionRecord&);

/// @throws std::runtime_error if a stored record's indices do not fit the rest.
void ValidateMotion(const PartRecord& record);

}  // namespace nearmiss
