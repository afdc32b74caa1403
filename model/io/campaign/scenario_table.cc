#include "model/io/campaign/scenario_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/named.h"
#include "base/suggest.h"
#include "model/io/campaign/monitor_table.h"
#include "model/io/robot/kinematic_tree.h"
#include "model/io/robot/robot_description.h"
#include "model/io/table/joint_table.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kMostMotions = 1'000'000'000;
// A motion is held in memory, a knot for each cycle.
constexpr int kMostCycles = 10'000'000;
// The defaults of simulated motions, whose least clearance matters less than their number.
constexpr double kSimulatedTolerance = 1e-3;
constexpr double kSimulatedCapInWarnings = 2;

std::vector<std::string> ScenarioKeys(ScenarioKind kind) {
  std::vector<std::string> keys = {"name", "kind", "clearance_cap", "tolerance", "max_queries"};
  const auto add = [&](std::initializer_list<const char*> more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  if (kind != ScenarioKind::kGenerated) add({"events"});
  if (kind == ScenarioKind::kTrajectory || kind == ScenarioKind::kRecording) add({"file"});
  if (kind == ScenarioKind::kTrajectory) return keys;
  add({"count", "speed", "drive", "duration", "patience", "replans", "retries", "reset_after"});
  if (kind == ScenarioKind::kWaypoints) add({"waypoints", "vary", "every", "drift"});
  if (kind == ScenarioKind::kGenerated) {
    add({"family", "pose", "joints", "between", "lead", "dropout_share", "dropout"});
  }
  return keys;
}

void ReadPathFile(const Setting& file, const Cell& cell, ScenarioSettings& scenario) {
  file.inputs().Record(file.Path(), file.place());
  const JointTable table(file.Path(), cell.joints, "time");
  for (const std::string& warning : table.warnings())
    file.Warn(Declared("table", {}, "is doubtful: " + warning));
  if (table.rows() == 0) file.Fail("has no rows; add at least one");
  const int column = table.Require("time");
  JointPath& path = scenario.path;
  scenario.time_offset = table.Quantity(0, column, Dimension::kTime);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double time = table.Quantity(row, column, Dimension::kTime) - scenario.time_offset;
    const std::vector<double> q = table.q(row);
    if (row > 0 && time == path.times.back() && std::ranges::equal(q, path.Last())) continue;
    if (!std::isfinite(time) || (row > 0 && time <= path.times.back())) {
      throw InputError(table.place(row),
                       fmt::format("the time is {}, which is not after the row before; times must "
                                   "rise, since the motion between equal times is unknown",
                                   table.Text(row, column)));
    }
    path.Add(time, q);
  }
}

int JointNamed(const Setting& entry, const std::string& name, const Cell& cell) {
  const int joint = IndexOf(cell.joints, name);
  if (joint == kNone) entry.Fail("names no free joint; " + Suggest(name, NamesOf(cell.joints)));
  return joint;
}

/// Each waypoint is a pose's name, or a table of the joints that differ from the one before.
void ReadWaypoints(const Setting& list, const Cell& cell, ScenarioSettings& scenario) {
  const std::vector<bool> passive = PassiveJoints(cell);
  std::vector<double> q = ZeroPose(cell);
  for (const Setting& item : list.Items()) {
    const bool is_first = scenario.waypoints.empty();
    const std::optional<Setting> pose = item.IsText() ? item : item.Find("pose");
    for (std::size_t joint = 0; pose && joint < q.size(); ++joint) {
      if (is_first || !passive[joint]) q[joint] = NamedPoseOf(*pose, cell)[joint];
    }
    for (const Setting& entry : item.IsText() ? std::vector<Setting>() : item.Entries()) {
      if (entry.key() == "pose") continue;
      const int index = JointNamed(entry, entry.key(), cell);
      const Joint& joint = cell.joints[index];
      if (passive[index] && !is_first) {
        entry.Fail("moves a free payload, which has no drive; use `drift`, or grasp it");
      }
      q[index] = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
      if (q[index] < joint.lower || q[index] > joint.upper) {
        entry.Expected("a value within the joint's limits");
      }
    }
    scenario.waypoints.push_back(q);
  }
  if (scenario.waypoints.empty()) list.Expected("at least one waypoint");
}

void ReadVariations(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  const std::vector<bool> passive = PassiveJoints(cell);
  for (const Setting& entry : table.EntriesOf("vary")) {
    for (const int joint : MatchJoints(entry.key(), entry, cell)) {
      const auto [low, high] = entry.Interval(DimensionOf(cell.joints[joint].motion));
      scenario.vary[joint] = {low, high};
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
  if (table.Find("count")) table.Require("count").Fail("is set by `every`; remove it");
  const Setting name = every->Require("joint");
  const int index = JointNamed(name, name.Text(), cell);
  const Joint& joint = cell.joints[index];
  const Setting step = every->Require("step");
  scenario.steps = {index, step.Quantity(DimensionOf(joint.motion), Sign::kPositive)};
  const double count = std::ceil((joint.upper - joint.lower) / scenario.steps->step - 1e-9) + 1;
  if (count > kMostMotions) step.Expected("a wider step");
  scenario.count = static_cast<std::int64_t>(count);
}

int BodyNamed(const Setting& name, const Cell& cell) {
  return IndexOf(cell.bodies, name.Choice(NamesOf(cell.bodies)));
}

ScenarioEvent ReadEvent(const Setting& table, const Cell& cell, const ScenarioSettings& scenario) {
  using Kind = ScenarioEvent::Kind;
  const std::vector<std::string> actions = {"grasp",  "release", "add",
                                            "remove", "phase",   "dropout"};
  const auto is_given = [&](const std::string& key) { return table.Find(key).has_value(); };
  std::vector<std::string> keys = {"at", "waypoint", "by"};
  std::ranges::copy(actions, std::back_inserter(keys));
  table.AllowOnly(keys);
  if (std::ranges::count_if(actions, is_given) != 1) {
    table.Fail("needs exactly one of grasp, release, add, remove, phase and dropout");
  }
  if (is_given("at") == is_given("waypoint")) table.Fail("needs either `at` or `waypoint`");
  const auto action = std::ranges::find_if(actions, is_given);
  const Setting what = table.Require(*action);
  ScenarioEvent event{static_cast<Kind>(action - actions.begin())};
  if (const std::optional<Setting> at = table.Find("at")) {
    event.at = at->Quantity(Dimension::kTime, Sign::kAny) - scenario.time_offset;
    const double end =
        scenario.kind == ScenarioKind::kTrajectory ? scenario.path.times.back() : scenario.duration;
    if (event.at < 0 || event.at > end) at->Expected("a time within the scenario");
  } else {
    if (scenario.waypoints.empty()) table.Fail("has no waypoint to wait for; use `at`");
    event.waypoint =
        static_cast<int>(table.Require("waypoint").Count(0, std::ssize(scenario.waypoints) - 1));
  }
  if (event.kind == Kind::kPhase) {
    event.phase = what.Text();
  } else if (event.kind == Kind::kDropout) {
    if (scenario.kind == ScenarioKind::kTrajectory) what.Fail("needs a monitor; use a recording");
    event.duration = ReadSeconds(what, Sign::kPositive);
  } else {
    event.body = BodyNamed(what, cell);
    const Body& body = cell.bodies[event.body];
    const bool changes_hands = event.kind == Kind::kGrasp || event.kind == Kind::kRelease;
    if (body.robot != kNone || (changes_hands && body.kind != BodyKind::kPayload)) {
      what.Expected(changes_hands ? "a payload with `free`; one that starts held is grasped at 0"
                                  : "an obstacle or a free payload");
    }
  }
  if (event.kind == Kind::kGrasp) {
    event.holder = BodyNamed(table.Require("by"), cell);
    if (cell.bodies[event.holder].robot == kNone) table.Require("by").Expected("a robot's body");
  } else if (is_given("by")) {
    table.Require("by").Fail("applies to a grasp only; remove it");
  }
  return event;
}

void ReadGenerator(const Setting& table, const Cell& cell, ScenarioSettings& scenario) {
  GeneratorSettings& generator = scenario.generator;
  generator.family = ReadNamed<Family>(table.Or("family", "mixed"), kFamilyNames);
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
  generator.lead = ReadSeconds(table.Or("lead", generator.lead), Sign::kPositive);
  generator.dropout_share = table.Or("dropout_share", generator.dropout_share).Share();
  generator.dropout = ReadSeconds(table.Or("dropout", generator.dropout), Sign::kPositive);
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
    scenario.count = table.Or("count", std::int64_t{100}).Count(1, kMostMotions);
  }
  const Setting speed = table.Or("speed", scenario.speed.high);
  const std::vector<Setting> ends = speed.IsArray() ? speed.Items(2) : std::vector{speed};
  scenario.speed = {ends.front().Share(), ends.back().Share()};
  if (scenario.speed.low == 0 || scenario.speed.low > scenario.speed.high) {
    speed.Expected("a share above 0, or [least, most]");
  }
  scenario.drive = monitor.drive;
  if (const auto drive = table.Find("drive")) ReadDrive(*drive, cell, scenario.drive);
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

}  // namespace

ScenarioSettings ReadScenario(const Setting& table, const Cell& cell,
                              const MotionSettings& motion) {
  ScenarioSettings scenario;
  scenario.kind = ReadNamed<ScenarioKind>(table.Require("kind"), kScenarioKindNames);
  table.AllowOnly(ScenarioKeys(scenario.kind));
  scenario.name = table.Or("name", fmt::format("scenario{}", motion.scenarios.size() + 1)).Name();
  if (IndexOf(motion.scenarios, scenario.name) != kNone)
    table.Require("name").Expected("a new name");
  scenario.drift.resize(cell.joints.size());
  scenario.vary.resize(cell.joints.size());

  if (scenario.kind == ScenarioKind::kTrajectory || scenario.kind == ScenarioKind::kRecording) {
    ReadPathFile(table.Require("file"), cell, scenario);
  }
  if (scenario.kind == ScenarioKind::kWaypoints) {
    ReadWaypoints(table.Require("waypoints"), cell, scenario);
    ReadVariations(table, cell, scenario);
  }
  if (scenario.kind == ScenarioKind::kGenerated) ReadGenerator(table, cell, scenario);
  if (scenario.kind != ScenarioKind::kTrajectory) {
    ReadSimulation(table, cell, motion.monitor, scenario);
  }
  for (const Setting& item : table.ItemsOf("events")) {
    const ScenarioEvent event = ReadEvent(item, cell, scenario);
    // The first that is listed says whether the body is there at the start.
    if (event.body != kNone && std::ranges::any_of(scenario.events, [&](const auto& earlier) {
          return earlier.body == event.body &&
                 (earlier.waypoint == kNone) == (event.waypoint == kNone) &&
                 std::tie(earlier.waypoint, earlier.at) > std::tie(event.waypoint, event.at);
        })) {
      item.Fail("happens before an earlier entry for the same body; list them in order");
    }
    scenario.events.push_back(event);
  }

  if (const auto cap = table.Find("clearance_cap")) scenario.clearance_cap = cap->Length();
  const Setting tolerance = table.Or("tolerance", scenario.tolerance);
  scenario.tolerance = tolerance.Length();
  if (scenario.tolerance < 1e-8) tolerance.Expected("at least 10 nm");
  scenario.max_queries = table.Or("max_queries", scenario.max_queries).Count(1);
  return scenario;
}

}  // namespace nearmiss
