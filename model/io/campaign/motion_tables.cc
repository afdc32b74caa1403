#include "model/io/campaign/motion_tables.h"

#include "model/io/campaign/monitor_table.h"
#include "model/io/campaign/scenario_table.h"

namespace nearmiss {
namespace {

void ReadMotionLimits(const Setting& table, MotionSettings& motion) {
  table.AllowOnly({"max_missed_thresholds", "response_cycles", "min_threats",
                   "max_needless_stop_rate", "min_warning_lead", "min_clearance",
                   "max_mean_cycle_time", "max_worst_cycle_time", "min_replan_success",
                   "replan_deadline"});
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

}  // namespace

std::shared_ptr<const MotionSettings> ReadMotionTables(const Setting& top, const Cell& cell) {
  const std::vector<Setting> scenarios = top.ItemsOf("scenario");
  const Setting acceptance = top.Section("acceptance");
  if (scenarios.empty() && !top.Find("monitor")) {
    if (const auto misplaced = acceptance.Find("motion")) {
      misplaced->Fail("has nothing to judge; add a [[scenario]], or remove it");
    }
    return nullptr;
  }
  auto motion = std::make_shared<MotionSettings>();
  ReadMonitor(top.Section("monitor"), cell, *motion);
  ReadMotionLimits(acceptance.Section("motion"), *motion);
  for (const Setting& table : scenarios) {
    motion->scenarios.push_back(ReadScenario(table, cell, *motion));
  }
  return motion;
}

}  // namespace nearmiss
