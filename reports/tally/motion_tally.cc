#include "reports/tally/motion_tally.h"

#include <fmt/format.h>

#include "model/settings/motion_settings.h"
#include "reports/record/json_types.h"
#include "reports/record/motion_record.h"

namespace nearmiss {
namespace {

std::string DescribeMonitor(const MotionSettings& settings) {
  const MonitorSource& source = settings.source;
  if (source.kind == MonitorKind::kPlugin) {
    return "the plugin " + source.library.filename().string();
  }
  if (source.kind == MonitorKind::kProcess) {
    return fmt::format("the process {}", fmt::join(source.command, " "));
  }
  const MonitorSettings& monitor = settings.monitor;
  return fmt::format("the runtime monitor, with {}{}{}{}",
                     std::array{"no inflation", "inflation by speed",
                                "swept volumes"}[static_cast<std::size_t>(monitor.inflation)],
                     monitor.envelope ? "" : ", no envelope",
                     monitor.staleness ? "" : ", no staleness check",
                     monitor.alarm_only ? ", alarms only" : "");
}

}  // namespace

MotionTally::MotionTally(const MotionSettings* settings) {
  if (settings == nullptr) return;
  motion_ =
      std::make_shared<MotionRecord>(MotionRecord{DescribeMonitor(*settings),
                                                  settings->source.kind != MonitorKind::kRuntime,
                                                  settings->limits,
                                                  {},
                                                  settings->HasTrackingError()});
  for (const ScenarioSettings& scenario : settings->scenarios) {
    ScenarioRecord& empty = motion_->scenarios.emplace_back();
    empty.name = scenario.name;
    empty.kind = kScenarioKindNames[static_cast<std::size_t>(scenario.kind)];
    empty.monitored = IsMonitored(scenario.kind);
    empty.planned = scenario.count;
    if (!TestsChecker(scenario.kind)) continue;
    CheckerResults& results = empty.checker.emplace();
    results.limits = scenario.checker_limits;
    results.step = scenario.edges.step;
    results.extent = scenario.edges.extent;
  }
}

MotionTally::MotionTally(std::string_view saved) {
  if (!saved.empty()) motion_ = std::make_shared<MotionRecord>(Unpack(saved).get<MotionRecord>());
}

void MotionTally::Add(const MotionUnit& unit) {
  motion_->scenarios.at(unit.scenario).Merge(unit.results);
}

std::string MotionTally::Save() const { return motion_ ? Pack(*motion_) : std::string(); }

void MotionTally::Merge(std::string_view saved) {
  if (saved.empty() && !motion_) return;
  const MotionRecord other = saved.empty() ? MotionRecord() : Unpack(saved).get<MotionRecord>();
  if (!motion_ || other.scenarios.size() != motion_->scenarios.size()) {
    throw std::runtime_error("the parts of the run have different scenarios");
  }
  for (std::size_t i = 0; i < other.scenarios.size(); ++i) {
    motion_->scenarios[i].Merge(other.scenarios[i]);
  }
}

void MotionTally::Finish(PartRecord& record) const {
  record.motion = motion_ ? std::make_shared<const MotionRecord>(*motion_) : nullptr;
}

}  // namespace nearmiss
