#include "model/io/campaign/scenario_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/named.h"
#include "model/io/campaign/monitor_table.h"
#include "model/io/campaign/path_file.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/cell_names.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kMostMotions = 1'000'000'000;
constexpr std::int64_t kDrawnMotions = 100;  // By default.
// A motion is held in memory, a knot for each cycle.
constexpr int kMostCycles = 10'000'000;
// The defaults of simulated motions, whose least clearance matters less than their number.
constexpr double kSimulatedTolerance = 1e-3;
constexpr double kSimulatedCapInWarnings = 2;

std::vector<std::string> ScenarioKeys(ScenarioKind kind) {
  std::vector<std::string> keys = {"name",          "kind",      "phase",
                                   "clearance_cap", "tolerance", "max_queries"};
  const auto add = [&](std::initializer_list<const char*> more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  if (kind != ScenarioKind::kGenerated && !TestsChecker(kind)) add({"events", "judged"});
  if (FollowsFile(kind))
    add({"file", "columns", "pose", "interpolation", "unwrap", "tracking_error"});
  if (kind == ScenarioKind::kChecker) add({"cycle", "min_lead", "min_contacts"});
  if (kind == ScenarioKind::kEdges) {
    add({"count", "pose", "joints", "between", "step", "longest_valid_segment_fraction", "metric",
         "require_proof"});
  }
  if (!IsMonitored(kind)) return keys;
  add({"count", "speed", "drive", "duration", "patience", "replans", "retries", "reset_after"});
  if (kind == ScenarioKind::kWaypoints) add({"waypoints", "vary", "every", "drift"});
  if (kind == ScenarioKind::kGenerated) {
    add({"family", "pose", "joints", "between", "lead", "dropout_share", "dropout"});
  }
  return keys;
}

void TakePose(const Setting& name, const Cell& cell, bool is_first, std::vector<double>& q) {
  const std::vector<bool> passive = PassiveJoints(cell);
  const std::vector<double>& pose = NamedPoseOf(name, cell);
  const std::vector<double> unnamed = ZeroPose(cell);
  for (std::size_t joint = 0; joint < q.size(); ++joint) {
    if (is_first || !passive[joint]) {
      q[joint] = pose[joint];
    } else if (pose[joint] != q[joint] && pose[joint] != unnamed[joint]) {
      name.Assume(Checked("unused-key", {},
                          "does not move the free payloads in that pose, which have no drive"));
    }
  }
}

/// Each waypoint is a pose's name, or a table of the joints that differ from the one before.
void ReadWaypoints(const Setting& list, const Cell& cell, ScenarioSettings& scenario) {
  const std::vector<bool> passive = PassiveJoints(cell);
  std::vector<double> q = ZeroPose(cell);
  for (const Setting& item : list.Items()) {
    const bool is_first = scenario.waypoints.empty();
    const std::optional<Setting> pose = item.IsText() ? item : item.Find("pose");
    if (pose) TakePose(*pose, cell, is_first, q);
    for (const Setting& entry : item.IsText() ? std::vector<Setting>() : item.Entries()) {
      if (entry.key() == "pose") continue;
      const int index = JointNamed(entry, entry.key(), cell);
      if (passive[index] && !is_first) {
        entry.Fail("moves a free payload, which has no drive; use `drift`, or grasp it");
      }
      q[index] = JointValueOf(entry, cell.joints[index]);
    }
    scenario.waypoints.push_back(q);
  }
  if (scenario.waypoints.empty()) list.Expected("at least one waypoint");
}

/// Whether some offset in `vary` takes a waypoint beyond the joint's limits.
bool IsClipped(const ScenarioSettings& scenario, const Cell& cell, int index) {
  const Joint& joint = cell.joints[index];
  return !joint.is_continuous && std::ranges::any_of(scenario.waypoints, [&](const auto& q) {
    return q[index] + scenario.vary[index].low < joint.lower ||
           q[index] + scenario.vary[index].high > joint.upper;
  });
}

void ReadVariations(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  const std::vector<bool> passive = PassiveJoints(cell);
  for (const Setting& entry : table.EntriesOf("vary")) {
    for (const int joint : MatchJoints(entry.key(), entry, cell)) {
      const auto [low, high] = entry.Interval(DimensionOf(cell.joints[joint].motion));
      scenario.vary[joint] = {low, high};
      if (!IsClipped(scenario, cell, joint)) continue;
      entry.Assume(
          Checked("clipped-range", {scenario.name, cell.joints[joint].name},
                  "reaches beyond the joint's limits, so those waypoints lie at the limit"));
    }
  }
  for (const Setting& entry : table.EntriesOf("drift")) {
    const int joint = JointNamed(entry, entry.key(), cell);
    if (!passive[joint]) entry.Fail("names a robot's joint; only a free payload drifts");
    scenario.drift[joint] =
        ReadRate(entry, DimensionOf(cell.joints[joint].motion), "/s", Sign::kAny);
  }
  if (table.Find("drift")) (void)table.Require("duration");
  const std::optional<Setting> every = table.Find("every");
  if (!every) return;
  every->AllowOnly({"joint", "step"});
  table.Forbid({"count"}, "is set by `every`; remove it");
  const Setting name = every->Require("joint");
  const int index = JointNamed(name, name.Text(), cell);
  const Joint& joint = cell.joints[index];
  const Setting step = every->Require("step");
  scenario.steps = {index, step.Quantity(DimensionOf(joint.motion), Sign::kPositive)};
  const double count = std::ceil((joint.upper - joint.lower) / scenario.steps->step - 1e-9) + 1;
  if (count > kMostMotions) step.Expected("a wider step");
  scenario.count = static_cast<std::int64_t>(count);
  const auto differs = [&](const auto& q) { return q[index] != scenario.waypoints.front()[index]; };
  if (std::ranges::none_of(scenario.waypoints, differs)) return;
  name.Assume(Open("overridden-move", {scenario.name, joint.name},
                   "holds a joint still that the waypoints move, so that move is not judged.",
                   "Step through another joint, or give this one the same value at each waypoint.",
                   "", Stake::kRun));
}

/// Of the kinds that draw their own motions: which joints move, and what they aim at.
void ReadDraws(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  GeneratorSettings& generator = scenario.generator;
  const std::optional<Setting> pose = table.Find("pose");
  scenario.waypoints = {pose ? NamedPoseOf(*pose, cell) : ZeroPose(cell)};
  const std::vector<bool> passive = PassiveJoints(cell);
  std::set<int> joints;
  for (const Setting& pattern : table.Or("joints", "*").OneOrMany()) {
    for (const int joint : MatchJoints(pattern.Text(), pattern, cell)) {
      if (!passive[joint] && cell.joints[joint].lower < cell.joints[joint].upper) {
        joints.insert(joint);
      }
    }
  }
  if (joints.empty()) table.Require("joints").Expected("a robot's joint that can move");
  generator.joints.assign(joints.begin(), joints.end());
  const std::optional<Setting> between = table.Find("between");
  generator.aims.assign(cell.pairs.size(), !between);
  if (between) {
    for (const int pair : MatchCellPairs(*between, cell)) generator.aims[pair] = true;
  }
}

void ReadGenerator(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  GeneratorSettings& generator = scenario.generator;
  generator.family = ReadNamed<Family>(table.Or("family", "mixed"), kFamilyNames);
  ReadDraws(table, cell, scenario);
  generator.lead = ReadSeconds(table.Or("lead", generator.lead), Sign::kPositive);
  generator.dropout_share = table.Or("dropout_share", generator.dropout_share).Share();
  if (generator.dropout_share == 0) NoteUnusedKeys(table, {"dropout"}, "dropout_share is 0");
  generator.dropout = ReadSeconds(table.Or("dropout", generator.dropout), Sign::kPositive);
}

void ReadEdges(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  constexpr double kOmplFraction = 0.01;
  ReadDraws(table, cell, scenario);
  scenario.count = table.Or("count", kDrawnMotions).Count(1, kMostMotions);
  EdgeSettings& edges = scenario.edges;
  edges.metric = ReadNamed<Metric>(table.Or("metric", kMetricNames.front()), kMetricNames);
  Eigen::VectorXd ranges = Eigen::VectorXd::Zero(std::ssize(cell.joints));
  for (const int joint : scenario.generator.joints)
    ranges[joint] = cell.joints[joint].upper - cell.joints[joint].lower;
  edges.extent = edges.Length(ranges);
  if (const std::optional<Setting> step = table.Find("step")) {
    if (table.Find("longest_valid_segment_fraction"))
      step->Fail("says the same as longest_valid_segment_fraction; keep one");
    edges.step =
        step->Step(step->Measures(Dimension::kAngle) ? Dimension::kAngle : Dimension::kLength);
  } else {
    const Setting fraction = table.Or("longest_valid_segment_fraction", kOmplFraction);
    edges.step = std::min(fraction.Share(), fraction.Step(Dimension::kRatio)) * edges.extent;
  }
  CheckerLimits& limits = scenario.checker_limits;
  limits.require_proof = table.Or("require_proof", limits.require_proof).Flag();
}

void ReadCheckerCycle(const Setting& table, ScenarioSettings& scenario) {
  constexpr int kMostQuestions = 1'000'000;
  const Setting cycle = table.Or("cycle", scenario.cycle);
  scenario.cycle = ReadSeconds(cycle, Sign::kPositive);
  if (scenario.path.times.back() > kMostQuestions * scenario.cycle) {
    cycle.Fail(fmt::format("comes round over {} times in {}; lengthen it, or split the motion",
                           kMostQuestions, scenario.file));
  }
  CheckerLimits& limits = scenario.checker_limits;
  limits.min_contacts = table.Or("min_contacts", limits.min_contacts).Count(0);
  if (const auto lead = table.Find("min_lead")) limits.min_lead = ReadSeconds(*lead);
}

void ReadTrackingErrors(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  const std::optional<Setting> key = table.Find("tracking_error");
  if (!key) return;
  std::vector<double>& errors = scenario.tracking_errors;
  for (const std::optional<Setting>& error : SettingsByJoint(*key, cell)) {
    const Dimension dimension = DimensionOf(cell.joints[errors.size()].motion);
    errors.push_back(error ? error->Quantity(dimension, Sign::kNotNegative) : 0);
  }
  if (std::ranges::count(errors, 0) == std::ssize(errors)) errors.clear();
}

/// At full speed.
double PlannedSeconds(const ScenarioSettings& scenario) {
  if (scenario.kind == ScenarioKind::kRecording) return scenario.path.times.back();
  if (scenario.kind == ScenarioKind::kGenerated) return 2 * scenario.generator.lead;
  double seconds = 0;
  for (std::size_t i = 1; i < scenario.waypoints.size(); ++i) {
    double leg = 0;
    for (std::size_t j = 0; j < scenario.drive.joints.size(); ++j) {
      const double move = std::abs(scenario.waypoints[i][j] - scenario.waypoints[i - 1][j]);
      leg = std::max(leg, move / scenario.drive.joints[j].speed);
    }
    seconds += leg;
  }
  return seconds;
}

void ReadSimulation(const Setting& table, const Cell& cell, const MonitorSettings& monitor,
                    ScenarioSettings& scenario) {
  const bool is_generated = scenario.kind == ScenarioKind::kGenerated;
  if (is_generated || table.Find("count")) {
    scenario.count = table.Or("count", kDrawnMotions).Count(1, kMostMotions);
  }
  const Setting speed = table.Or("speed", scenario.speed.high);
  const std::vector<Setting> ends = speed.IsArray() ? speed.Items(2) : std::vector{speed};
  scenario.speed = {ends.front().Share(), ends.back().Share()};
  if (scenario.speed.low == 0 || scenario.speed.low > scenario.speed.high) {
    speed.Expected("a share above 0, or [least, most]");
  }
  scenario.drive = monitor.drive;
  if (const auto drive = table.Find("drive")) ReadDrive(*drive, cell, scenario.drive);
  // No drive moves a free payload, so its recorded speed must not hold back the arms' braking.
  const std::vector<bool> passive = PassiveJoints(cell);
  for (std::size_t joint = 0; joint < passive.size(); ++joint) {
    if (passive[joint])
      scenario.drive.joints[joint].acceleration = std::numeric_limits<double>::infinity();
  }
  if (monitor.alarm_only) {
    NoteUnusedKeys(table, {"replans", "retries", "reset_after"}, "the monitor only raises alarms");
  }
  scenario.duration += PlannedSeconds(scenario) / scenario.speed.low / monitor.slow_speed;
  if (const auto duration = table.Find("duration")) {
    scenario.duration = ReadSeconds(*duration, Sign::kPositive);
  }
  if (scenario.duration > kMostCycles * monitor.cycle) {
    table.Fail(fmt::format("may last {:.3g} s, which is over {} cycles; set a shorter `duration`",
                           scenario.duration, kMostCycles));
  }
  scenario.patience = ReadSeconds(table.Or("patience", scenario.patience));
  scenario.replans = static_cast<int>(
      table.Or("replans", std::int64_t{is_generated ? 0 : scenario.replans}).Count(0, 1000));
  scenario.retries =
      static_cast<int>(table.Or("retries", std::int64_t{scenario.retries}).Count(0, 1000));
  if (const auto reset = table.Find("reset_after")) scenario.reset_after = ReadSeconds(*reset);
  scenario.tolerance = kSimulatedTolerance;
  double widest = 0;
  for (const ClassSettings& checks : monitor.classes) {
    widest = std::max(widest, checks.thresholds.warn);
  }
  scenario.clearance_cap = (is_generated ? 1 : kSimulatedCapInWarnings) * widest;
}

/// All that follows the path, if there is one.
void ReadRest(const Setting& table, const Cell& cell, const MotionSettings& motion,
              ScenarioSettings& scenario) {
  if (scenario.kind == ScenarioKind::kWaypoints) {
    ReadWaypoints(table.Require("waypoints"), cell, scenario);
    ReadVariations(table, cell, scenario);
  }
  if (scenario.kind == ScenarioKind::kGenerated) ReadGenerator(table, cell, scenario);
  if (scenario.kind == ScenarioKind::kEdges) ReadEdges(table, cell, scenario);
  if (scenario.kind == ScenarioKind::kChecker) ReadCheckerCycle(table, scenario);
  if (IsMonitored(scenario.kind)) ReadSimulation(table, cell, motion.monitor, scenario);
  ReadEvents(table, cell, scenario);
  ReadTrackingErrors(table, cell, scenario);

  if (const auto cap = table.Find("clearance_cap")) scenario.clearance_cap = cap->Length();
  const Setting tolerance = table.Or("tolerance", scenario.tolerance);
  scenario.tolerance = tolerance.Length();
  if (scenario.tolerance < 1e-8) tolerance.Expected("at least 10 nm");
  scenario.max_queries = table.Or("max_queries", scenario.max_queries).Count(1);
}

}  // namespace

ScenarioSettings ReadScenario(const Setting& table, const Cell& cell,
                              const MotionSettings& motion) {
  ScenarioSettings scenario;
  scenario.kind = ReadNamed<ScenarioKind>(table.Require("kind"), kScenarioKindNames);
  table.AllowOnly(ScenarioKeys(scenario.kind));
  scenario.name = table.Require("name").Name();
  if (IndexOf(motion.scenarios, scenario.name) != kNone)
    table.Require("name").Expected("a new name");
  scenario.drift.resize(cell.joints.size());
  scenario.vary.resize(cell.joints.size());

  std::vector<ScenarioSettings> members =
      FollowsFile(scenario.kind) ? ReadPathFiles(table, cell, scenario) : std::vector{scenario};
  for (ScenarioSettings& member : members) {
    try {
      ReadRest(table, cell, motion, member);
    } catch (const InputError& error) {
      if (members.size() == 1) throw;
      throw InputError(fmt::format("{} (for {})", error.what(), member.file));
    }
  }
  if (members.size() == 1) return std::move(members.front());
  scenario = members.front();
  scenario.path = {};
  scenario.count *= std::ssize(members);
  scenario.members = std::move(members);
  return scenario;
}

}  // namespace nearmiss
