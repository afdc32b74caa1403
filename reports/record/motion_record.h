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
  kCheckerFailed,
  kNoAlarm,
  kUnsafeEdge,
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
  std::string file;  ///< If it is one of a folder's.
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

  void Blame(MotionFault found, double time, int at_pair, std::string words) {
    std::tie(fault, critical_time, pair, story) =
        std::tuple(found, time, at_pair, std::move(words));
  }

  /// Lower is more severe; no two motions of a scenario tie.
  [[nodiscard]] std::tuple<int, double, std::int64_t> Rank() const;
};

/// The worst motion of one file in a folder.
struct FileResult {
  std::string file;
  std::int64_t motion = 0;
  MotionFault fault = MotionFault::kNoFault;
  std::string story;
  std::optional<double> least_clearance;  ///< In the worst case.
};

/// The start of one pair's contact along a trajectory, and what the checker made of it.
struct ContactAlarm {
  std::int64_t motion = 0;
  Envelope envelope = kNominal;
  int pair = -1;
  double time = 0;
  /// Since when it had alarmed without a break. Negative if it came late; empty if it never did.
  std::optional<double> lead;

  [[nodiscard]] bool IsWarned() const { return lead && *lead >= 0; }
};

/// The longest step of a planner at which no edge can pass the checker and collide.
struct ProvenStep {
  std::optional<double> step;  ///< For the pairs that are checked; empty if there is none.
  int pair = -1;               ///< The one that limits or prevents it.
  int excluded_pair = -1;      ///< One that the checker skips, and is not proven to stay apart.
};

/// Of a scenario that tests the checker. The counts are over both envelopes, if both are assessed.
struct CheckerResults {
  CheckerLimits limits;
  std::int64_t failures = 0;  ///< Motions.

  // Along trajectories.
  std::int64_t contacts = 0;
  std::int64_t unwarned = 0;
  std::int64_t missed_cycles = 0;
  std::int64_t clear_cycles = 0;
  std::int64_t false_alarms = 0;  ///< Among the clear cycles.
  std::optional<double> least_lead;
  std::vector<ContactAlarm> alarms;  ///< The worst, in order.

  // Of a hunt for edges.
  std::int64_t unsafe_edges = 0;
  double step = 0;
  double extent = 0;
  std::optional<ProvenStep> proven;

  void Merge(const CheckerResults& other);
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
  std::vector<MotionWitness> witnesses;   ///< The most severe few.
  std::vector<FileResult> files;          ///< Of a folder, by name.
  std::optional<CheckerResults> checker;  ///< With it, a contact is the test, and no fault.

  [[nodiscard]] bool HuntsEdges() const { return kind == "edges"; }
  [[nodiscard]] std::int64_t UnsafeEdges() const { return checker ? checker->unsafe_edges : 0; }
  /// The step that is proven for the whole cell, unless an edge shows that the checker does not
  /// keep to its model.
  [[nodiscard]] std::optional<double> SafeStep() const;

  /// Adds other motions of this scenario.
  void Merge(const ScenarioRecord& other);
  [[nodiscard]] std::string WitnessId(const MotionWitness& witness) const;
};

struct MotionRecord {
  std::string monitor;  ///< In words.
  bool users_monitor = false;
  MotionLimits limits;
  std::vector<ScenarioRecord> scenarios;
  bool has_tracking_error = false;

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

/// A tracking error gives the motions a worst case, even where the samples have none. `motion` may
/// be null.
[[nodiscard]] std::vector<Envelope> MotionEnvelopes(const MotionRecord* motion,
                                                    bool has_deflection);

}  // namespace nearmiss
