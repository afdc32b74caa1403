#include "model/io/campaign/monitor_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"
#include "base/stable_sort.h"
#include "model/io/campaign/unused_keys.h"
#include "model/io/cell_names.h"

namespace nearmiss {
namespace {

constexpr double kLongestSeconds = 86'400;
// Seconds. Below it, a short scenario would hold millions of knots.
constexpr double kShortestCycle = 1e-4;

std::vector<std::string> WithThresholdKeys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"budget", "warn", "slow", "danger", "stop"});
  return keys;
}

Thresholds ReadThresholds(const Setting& table, Thresholds thresholds) {
  if (const std::optional<Setting> budget = table.Find("budget")) {
    budget->AllowOnly({"control", "model", "numeric"});
    thresholds = Thresholds::FromBudget(budget->Require("control").Length(),
                                        budget->Require("model").Length(),
                                        budget->Require("numeric").Length());
  }
  const auto is_given = [&](const char* key) { return table.Find(key).has_value(); };
  if (std::ranges::all_of(std::array{"warn", "slow", "danger", "stop"}, is_given)) {
    NoteUnusedKeys(table, {"budget"}, "all four thresholds are given");
  }
  const char* above = nullptr;
  double ceiling = kLargestLength;
  for (auto [key, value] : {std::pair("warn", &thresholds.warn),
                            {"slow", &thresholds.slow},
                            {"danger", &thresholds.danger},
                            {"stop", &thresholds.stop}}) {
    // No default is written back: it would outrank a budget that a replay sets.
    if (const std::optional<Setting> own = table.Find(key)) *value = own->Length();
    if (*value > ceiling) {
      table.Fail(
          fmt::format("has {} = {:g} mm above {} = {:g} mm; set warn >= slow >= danger >= stop",
                      key, 1e3 * *value, above, 1e3 * ceiling));
    }
    above = key;
    ceiling = *value;
  }
  return thresholds;
}

std::vector<int> ReadRobots(const std::vector<Setting>& names, const Cell& cell) {
  return Transformed(names, [&](const Setting& name) { return ReadNamed<int>(name, cell.robots); });
}

Zone ReadZone(const Setting& table, const Cell& cell) {
  table.AllowOnly({"name", "box", "xyz", "rpy", "robots"});
  Zone zone{table.Require("name").Name(),
            {Box{table.Require("box").Vector(Dimension::kLength, Sign::kPositive)}, table.Pose()},
            ReadRobots(table.Require("robots").Items(), cell)};
  if (std::set(zone.robots.begin(), zone.robots.end()).size() < 2) {
    table.Require("robots").Expected("at least two different robots");
  }
  return zone;
}

void ReadSource(const Setting& table, MonitorSource& source) {
  source.kind = ReadNamed<MonitorKind>(table.Or("kind", "runtime"), kMonitorKindNames);
  for (const auto& [key, kind] : {std::pair("library", MonitorKind::kPlugin),
                                  {"options", MonitorKind::kPlugin},
                                  {"command", MonitorKind::kProcess}}) {
    if (const auto misplaced = table.Find(key); misplaced && source.kind != kind) {
      misplaced->Fail(fmt::format("applies to kind = \"{}\" only; set the kind",
                                  kMonitorKindNames[static_cast<std::size_t>(kind)]));
    }
  }
  if (const auto timeout = table.Find("timeout")) {
    source.timeout = ReadSeconds(*timeout, Sign::kPositive);
  }
  if (source.kind == MonitorKind::kPlugin) {
    const Setting library = table.Require("library");
    table.inputs().Record(library.Path(), library.place());
    source.library = std::filesystem::absolute(library.Path());
    source.options = table.Or("options", source.options).Text();
  } else if (source.kind == MonitorKind::kProcess) {
    for (const Setting& word : table.Require("command").Items()) {
      source.command.push_back(word.Text());
      const std::filesystem::path file = table.inputs().folder() / word.Text();
      std::error_code unreadable;
      if (std::filesystem::is_regular_file(file, unreadable)) {
        table.inputs().Record(file, word.place());
      }
    }
    if (source.command.empty()) table.Require("command").Expected("a program and its arguments");
  }
}

void NoteKeysOfOtherKind(const Setting& table, MonitorKind kind) {
  if (kind == MonitorKind::kRuntime) {
    NoteUnusedKeys(table, {"timeout"}, "the runtime monitor always answers");
    return;
  }
  NoteUnusedKeys(table,
                 {"hysteresis", "inflation", "inflation_cycles", "braking", "staleness",
                  "stale_cycles", "hash_cell", "max_obstacles", "history", "filter_time",
                  "filter_rate", "singularity", "hold_tool", "zone", "retreat_speed"},
                 "it sets the runtime monitor, and your own is under test");
}

void ReadResponses(const Setting& table, const Cell& cell, MonitorSettings& monitor) {
  const Thresholds common = ReadThresholds(table, {});
  for (std::size_t i = 0; i < kCheckClassNames.size(); ++i) {
    monitor.classes[i].thresholds = common;
    const std::optional<Setting> own = table.Find(kCheckClassNames[i]);
    if (!own) continue;
    own->AllowOnly(WithThresholdKeys({"enabled"}));
    monitor.classes[i] = {own->Or("enabled", true).Flag(), ReadThresholds(*own, common)};
    if (monitor.classes[i].enabled) continue;
    own->Assume(Declared("unmonitored-class", {},
                         "is not enabled, so its pairs are judged for contact, but not against "
                         "thresholds"));
  }
  for (const Setting& rule : table.ItemsOf("rule")) {
    rule.AllowOnly(WithThresholdKeys({"bodies", "reason"}));
    (void)rule.Or("reason", "").Text();
    const Thresholds thresholds = ReadThresholds(rule, common);
    bool is_watched = false;
    for (const int pair : MatchCellPairs(rule.Require("bodies"), cell)) {
      monitor.rules[pair] = thresholds;
      is_watched = is_watched || !cell.pairs[pair].excluded;
    }
    if (!is_watched) NoteUnusedKeys(rule, {"bodies"}, "the monitor skips those pairs");
  }
  monitor.hysteresis = table.Or("hysteresis", monitor.hysteresis).Length();
  monitor.alarm_only = table.Or("alarm_only", monitor.alarm_only).Flag();
  const Setting slow_speed = table.Or("slow_speed", monitor.slow_speed);
  monitor.slow_speed = slow_speed.Share();
  if (monitor.slow_speed == 0) slow_speed.Expected("a share above 0");
  monitor.retreat_speed = ReadRate(table.Or("retreat_speed", monitor.retreat_speed),
                                   Dimension::kLength, "/s", Sign::kNotNegative);
  monitor.held_tools = ReadRobots(table.ItemsOf("hold_tool"), cell);
  for (const Setting& zone : table.ItemsOf("zone")) monitor.zones.push_back(ReadZone(zone, cell));
}

void ReadJointRates(const std::optional<Setting>& setting, const Cell& cell, std::string_view per,
                    double JointDrive::*member, DriveSettings& drive) {
  if (!setting) return;
  for (int joint = 0; const std::optional<Setting>& rate : SettingsByJoint(*setting, cell)) {
    if (rate) {
      drive.joints[joint].*member =
          ReadRate(*rate, DimensionOf(cell.joints[joint].motion), per, Sign::kPositive);
    }
    ++joint;
  }
}

}  // namespace

std::vector<std::optional<Setting>> SettingsByJoint(const Setting& setting, const Cell& cell) {
  const std::vector<bool> passive = PassiveJoints(cell);
  std::vector<Setting> entries = setting.IsTable() ? setting.Entries() : std::vector{setting};
  StableSort(entries, {}, [](const Setting& entry) { return entry.key().size(); });
  std::vector<const Setting*> chosen(cell.joints.size());
  for (const Setting& entry : entries) {
    for (const int joint : MatchJoints(setting.IsTable() ? entry.key() : "*", entry, cell)) {
      if (!passive[joint]) chosen[joint] = &entry;
    }
  }
  for (const Setting& entry : entries) {
    if (std::ranges::count(chosen, &entry) > 0) continue;
    entry.Assume(Checked("unused-key", {},
                         "is not used, since each of its joints is a free payload's, or fits a "
                         "longer pattern"));
  }
  return Transformed(chosen, [](const Setting* entry) {
    return entry != nullptr ? std::optional(*entry) : std::nullopt;
  });
}

double JointValueOf(const Setting& entry, const Joint& joint) {
  const double value = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
  if (joint.is_continuous ? std::abs(value) > kLargestJointValue
                          : value < joint.lower || value > joint.upper) {
    entry.Expected("a value within the joint's limits");
  }
  return value;
}

double ReadSeconds(const Setting& setting, Sign sign) {
  const double seconds = setting.Quantity(Dimension::kTime, sign);
  if (seconds > kLongestSeconds) setting.Expected(fmt::format("at most {} s", kLongestSeconds));
  return seconds;
}

double ReadRate(const Setting& setting, Dimension dimension, std::string_view per, Sign sign) {
  std::optional<double> rate;
  if (!setting.IsText()) {
    rate = setting.Quantity(Dimension::kRatio, sign);
  } else if (const std::string text = setting.Text(); text.ends_with(per)) {
    rate = ParseQuantity(text.substr(0, text.size() - per.size()), dimension);
  }
  if (!rate || std::abs(*rate) > kLargestJointValue || (sign == Sign::kPositive && *rate <= 0) ||
      (sign == Sign::kNotNegative && *rate < 0)) {
    const bool turns = dimension == Dimension::kAngle;
    setting.Expected(fmt::format(R"(a {}number in {}{}, or text such as "{}{}")",
                                 sign == Sign::kAny ? "" : "positive ", turns ? "rad" : "m", per,
                                 turns ? "3 deg" : "50 mm", per));
  }
  return *rate;
}

std::vector<int> MatchJoints(const std::string& pattern, const Setting& where, const Cell& cell) {
  std::vector<int> matches = IndicesMatching(cell.joints, pattern);
  if (matches.empty()) {
    where.Fail("names no free joint; " + Suggest(pattern, cell.joints));
  }
  return matches;
}

std::vector<int> MatchCellPairs(const Setting& patterns, const Cell& cell) {
  const std::vector<Setting> sides = patterns.Items(2);
  const std::string first = sides[0].Text();
  std::vector<int> matches = PairsMatching(first, sides[1].Text(), cell);
  if (matches.empty()) patterns.Expected("two bodies that form a pair (see nearmiss inspect)");
  return matches;
}

const std::vector<double>& NamedPoseOf(const Setting& name, const Cell& cell) {
  if (cell.poses.empty()) name.Fail("names a pose, and there is none; add a [[pose]] table");
  return cell.poses[IndexOf(cell.poses, name.Choice(NamesOf(cell.poses)))].q;
}

void ReadDrive(const Setting& table, const Cell& cell, DriveSettings& drive) {
  table.AllowOnly({"speed", "acceleration", "braking", "reaction", "swing", "swing_period",
                   "swing_damping", "noise"});
  ReadJointRates(table.Find("speed"), cell, "/s", &JointDrive::speed, drive);
  ReadJointRates(table.Find("acceleration"), cell, "/s^2", &JointDrive::acceleration, drive);
  ReadJointRates(table.Find("braking"), cell, "/s^2", &JointDrive::braking, drive);
  if (const auto value = table.Find("reaction")) drive.reaction = ReadSeconds(*value);
  if (const auto value = table.Find("swing")) drive.swing = ReadSeconds(*value);
  if (const auto value = table.Find("swing_period")) {
    drive.swing_period = ReadSeconds(*value, Sign::kPositive);
  }
  if (const auto value = table.Find("swing_damping")) drive.swing_damping = value->Share();
  if (const auto value = table.Find("noise")) {
    drive.noise = value->Quantity(
        value->Measures(Dimension::kLength) ? Dimension::kLength : Dimension::kAngle,
        Sign::kNotNegative);
    if (drive.noise > 1) value->Expected("at most 1 rad or 1 m");
  }
}

void ReadMonitor(const Setting& table, const Cell& cell, MotionSettings& motion) {
  table.AllowOnly(WithThresholdKeys({"kind",        "library",
                                     "options",     "command",
                                     "timeout",     "cycle",
                                     "self",        "arm_to_arm",
                                     "environment", "rule",
                                     "hysteresis",  "envelope",
                                     "alarm_only",  "slow_speed",
                                     "inflation",   "braking",
                                     "drive",       "inflation_cycles",
                                     "staleness",   "stale_cycles",
                                     "hash_cell",   "max_obstacles",
                                     "history",     "filter_time",
                                     "filter_rate", "singularity",
                                     "soft_limit",  "hold_tool",
                                     "zone",        "retreat_speed",
                                     "park",        "replan_iterations"}));
  ReadSource(table, motion.source);
  NoteKeysOfOtherKind(table, motion.source.kind);
  MonitorSettings& monitor = motion.monitor;
  ReadResponses(table, cell, monitor);
  const auto ratio = [&](std::string_view key, double& value) {
    value = table.Or(key, value).Quantity(Dimension::kRatio, Sign::kNotNegative);
    if (value > 1000) table.Require(key).Expected("at most 1000");
  };
  const auto count = [&](std::string_view key, int least, int& value) {
    value = static_cast<int>(table.Or(key, std::int64_t{value}).Count(least, 10'000));
  };
  const Setting cycle = table.Or("cycle", monitor.cycle);
  monitor.cycle = ReadSeconds(cycle);
  if (monitor.cycle < kShortestCycle) cycle.Expected("at least 0.1 ms");
  monitor.envelope = table.Or("envelope", monitor.envelope).Flag();
  monitor.inflation =
      ReadNamed<Inflation>(table.Or("inflation", "speed"), std::array{"none", "speed", "swept"});
  ratio("inflation_cycles", monitor.inflation_cycles);
  monitor.braking = table.Or("braking", monitor.braking).Flag();
  monitor.staleness = table.Or("staleness", monitor.staleness).Flag();
  ratio("stale_cycles", monitor.stale_cycles);
  monitor.hash_cell = table.Or("hash_cell", monitor.hash_cell).Length();
  if (monitor.hash_cell < 1e-3) table.Require("hash_cell").Expected("at least 1 mm");
  count("max_obstacles", 0, monitor.max_obstacles);
  count("history", 1, monitor.history);
  monitor.filter_time = ReadSeconds(table.Or("filter_time", monitor.filter_time));
  monitor.filter_rate = ReadRate(table.Or("filter_rate", monitor.filter_rate), Dimension::kLength,
                                 "/s", Sign::kPositive);
  ratio("singularity", monitor.singularity);
  monitor.soft_limit = table.Or("soft_limit", monitor.soft_limit).Share();
  if (monitor.soft_limit >= 0.5) table.Require("soft_limit").Expected("under half of the range");

  monitor.drive.joints.resize(cell.joints.size());
  ReadDrive(table.Section("drive"), cell, monitor.drive);
  if (const auto park = table.Find("park")) motion.park = NamedPoseOf(*park, cell);
  motion.replan_iterations =
      table.Or("replan_iterations", motion.replan_iterations).Count(1, 10'000'000);
}

}  // namespace nearmiss
