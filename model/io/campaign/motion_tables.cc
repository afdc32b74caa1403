#include "model/io/campaign/monitor_table.h"
#include "model/io/campaign/scenario_table.h"
#include "model/io/campaign/tables.h"
#include "model/io/campaign/unused_keys.h"

namespace nearmiss {
namespace {

/// The keys of `[acceptance.motion]` that only a monitored scenario can be held against.
std::vector<std::string> MonitorLimitKeys() {
  return {"max_missed_thresholds",  "response_cycles",    "min_threats",
          "max_needless_stop_rate", "min_warning_lead",   "max_mean_cycle_time",
          "max_worst_cycle_time",   "min_replan_success", "replan_deadline"};
}

void ReadMotionLimits(const Setting& table, MotionSettings& motion) {
  std::vector<std::string> keys = MonitorLimitKeys();
  keys.emplace_back("min_clearance");
  table.AllowOnly(keys);
  MotionLimits& limits = motion.limits;
  limits.max_missed_thresholds =
      table.Or("max_missed_thresholds", limits.max_missed_thresholds).Count(0);
  motion.response_cycles = table.Or("response_cycles", motion.response_cycles)
                               .Quantity(Dimension::kRatio, Sign::kNotNegative);
  limits.min_threats = table.Or("min_threats", limits.min_threats).Count(0);
  limits.replan_deadline = ReadSeconds(table.Or("replan_deadline", limits.replan_deadline));
  if (const auto value = table.Find("min_clearance")) limits.min_clearance = value->Length();
  for (auto [key, limit] : {std::pair("max_needless_stop_rate", &limits.max_needless_stop_rate),
                            {"min_replan_success", &limits.min_replan_success}}) {
    if (const auto value = table.Find(key)) *limit = value->Share();
  }
  for (auto [key, limit] : {std::pair("min_warning_lead", &limits.min_warning_lead),
                            {"max_mean_cycle_time", &limits.max_mean_cycle_time},
                            {"max_worst_cycle_time", &limits.max_worst_cycle_time}}) {
    if (const auto value = table.Find(key)) *limit = ReadSeconds(*value);
  }
}

/// They are of use in other phases.
void RemoveMotionTables(PhaseMembers& members) {
  members.Remove({}, {"monitor"});
  members.Remove({"acceptance"}, {"motion"});
}

/// For a phase with only trajectories, where another puts the monitor to the test.
void RemoveMonitor(MotionSettings& motion, PhaseMembers& members) {
  const std::optional<double> min_clearance = motion.limits.min_clearance;
  motion.source = {};
  motion.limits = {};
  motion.limits.min_clearance = min_clearance;
  members.Remove({}, {"monitor"});
  members.Remove({"acceptance", "motion"}, MonitorLimitKeys());
}

void NoteUnusedMonitor(const Setting& top) {
  const char* reason = "no scenario is monitored; a trajectory is followed as given";
  NoteUnusedKeys(top, {"monitor"}, reason);
  // The other limits have rows of their own, which say that nothing was measured.
  NoteUnusedKeys(top.Section("acceptance").Section("motion"),
                 {"max_missed_thresholds", "response_cycles", "min_threats", "replan_deadline"},
                 reason);
}

}  // namespace

std::shared_ptr<const MotionSettings> ReadMotionTables(const Setting& top, const Cell& cell,
                                                       PhaseMembers& members) {
  const Setting acceptance = top.Section("acceptance");
  const bool has_scenario = !top.ItemsOf("scenario").empty() || members.has_scenario();
  if (!has_scenario && !top.Find("monitor")) {
    acceptance.Forbid({"motion"}, "has nothing to judge; add a [[scenario]], or remove it");
    return nullptr;
  }
  if (has_scenario && !members.has_monitored_scenario()) NoteUnusedMonitor(top);
  auto motion = std::make_shared<MotionSettings>();
  if (!has_scenario || members.ExpectsScenario()) {
    members.ReadEach("monitor", "rule", PhaseMembers::Misfit::kIsLeftOut, [&](const Setting& rule) {
      if (const auto bodies = rule.Find("bodies")) (void)MatchCellPairs(*bodies, cell);
    });
    ReadMonitor(top.Section("monitor"), cell, *motion);
    ReadMotionLimits(acceptance.Section("motion"), *motion);
  }
  members.ReadScenarios([&](const Setting& table) {
    return motion->scenarios.emplace_back(ReadScenario(table, cell, *motion)).judged;
  });
  if (has_scenario && motion->scenarios.empty()) {
    RemoveMotionTables(members);
    return nullptr;
  }
  const auto resets = [](const ScenarioSettings& one) { return one.reset_after.has_value(); };
  if (std::ranges::none_of(motion->scenarios, resets)) {
    NoteUnusedKeys(top.Section("monitor"), {"park"}, "no scenario has `reset_after`");
  }
  if (members.has_monitored_scenario() && !motion->HasMonitoredScenario()) {
    RemoveMonitor(*motion, members);
  }
  return motion;
}

}  // namespace nearmiss
