#include "harness/scenario/scenarios.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "harness/scenario/checker_tests.h"
#include "harness/scenario/motion_runner.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kMostMotionsInAUnit = 32;
// A unit gives one witness, so even a small scenario is cut into several.
constexpr std::int64_t kLeastUnits = 4;
// Seconds. The audit takes its share of at least this, so that a quick motion is spot-checked too.
constexpr double kShortestAuditedUnit = 0.1;

std::int64_t UnitSize(const ScenarioSettings& scenario) {
  return std::clamp<std::int64_t>(scenario.count / kLeastUnits, 1, kMostMotionsInAUnit);
}

std::int64_t UnitsOf(const ScenarioSettings& scenario) {
  return (scenario.count - 1) / UnitSize(scenario) + 1;
}

/// Judges the motions from `first` up to `end`, and keeps the worst as a witness.
ScenarioRecord RunMotions(const MotionTools& tools, const ScenarioSettings& scenario,
                          std::int64_t first, std::int64_t end) {
  const Stopwatch clock;
  const auto first_monitored =
      std::ranges::find_if(tools.settings.scenarios, IsMonitored, &ScenarioSettings::kind);
  MotionRunner runner(tools, scenario, tools.prepared.campaign.seed,
                      first == 0 && &scenario == std::to_address(first_monitored));
  ScenarioRecord all;
  if (first == 0 && scenario.kind == ScenarioKind::kEdges)
    all.checker.emplace().proven = ProveStep(tools.prepared, scenario);
  std::optional<RunMotion> worst;
  for (std::int64_t number = first; number < end; ++number) {
    std::optional<RunMotion> motion = runner.Run(number);
    if (!motion) {
      ++all.counts.not_generated;
      continue;
    }
    all.Merge(motion->judged.figures);
    if (motion->simulated.segments.empty()) continue;
    if (!worst || motion->judged.witness.Rank() < worst->judged.witness.Rank()) {
      worst = std::move(motion);
    }
  }
  if (!worst) return all;
  runner.Keep(*worst, tools.prepared.campaign.oracle.audit_share *
                          std::max(clock.Seconds(), kShortestAuditedUnit));
  all.counts.audited = 1;
  all.witnesses.push_back(std::move(worst->judged.witness));
  return all;
}

}  // namespace

Scenarios::Scenarios(const PreparedCell& prepared) {
  if (prepared.campaign.motion && !prepared.campaign.motion->scenarios.empty()) {
    tools_ = std::make_shared<MotionTools>(prepared);
  }
}

std::int64_t Scenarios::units() const {
  std::int64_t units = 0;
  if (!tools_) return units;
  for (const ScenarioSettings& scenario : tools_->settings.scenarios) units += UnitsOf(scenario);
  return units;
}

bool Scenarios::HoldFor(const CheckerSettings& other) const {
  if (tools_ && tools_->settings.HasCheckerScenario()) return false;
  if (!tools_ || !tools_->settings.HasMonitoredScenario()) return true;
  const auto model_of = [](const CheckerSettings& checker) {
    return std::tuple(checker.IsUsersOwn(), checker.kind->meshes == MeshUse::kSurface,
                      checker.padding);
  };
  return model_of(tools_->prepared.campaign.checker) == model_of(other);
}

std::shared_ptr<const MotionUnit> Scenarios::Run(std::int64_t unit) const {
  const std::vector<ScenarioSettings>& scenarios = tools_->settings.scenarios;
  std::size_t index = 0;
  while (unit >= UnitsOf(scenarios.at(index))) unit -= UnitsOf(scenarios[index++]);
  const ScenarioSettings& scenario = scenarios[index];
  const std::int64_t first = unit * UnitSize(scenario);
  return std::make_shared<MotionUnit>(MotionUnit{
      index,
      RunMotions(*tools_, scenario, first, std::min(first + UnitSize(scenario), scenario.count))});
}

}  // namespace nearmiss
