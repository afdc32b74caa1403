#include "harness/scenario/motion_runner.h"

#include <cmath>
#include <numbers>

#include "base/stopwatch.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/motion/motion_audit.h"

namespace nearmiss {
namespace {

constexpr int kMostAuditedInstants = 64;

/// The checkers of a phase share the first one's truth, and with it that checker's models, on which
/// the replanner would plan.
std::shared_ptr<const exact::ExactCell> TruthWithOwnModels(const PreparedCell& prepared) {
  auto truth = std::make_shared<exact::ExactCell>(*prepared.truth);
  truth->cell = prepared.campaign.cell;
  return truth;
}

void AuditMotion(const RunMotion& motion, double seconds) {
  std::vector<exact::MotionAudit> audits;
  for (std::size_t i = 0; i < motion.simulated.segments.size(); ++i) {
    const auto& [scenario_cell, path] = motion.simulated.segments[i];
    if (!scenario_cell.is_judged()) continue;
    audits.emplace_back(scenario_cell.oracle(), path, scenario_cell.clearances(),
                        motion.judged.truths[i]);
    audits.back().CheckFindings();
  }
  const Stopwatch clock;
  for (int i = 0; !audits.empty() && i < kMostAuditedInstants && clock.Seconds() < seconds; ++i) {
    // Golden steps spread evenly, wherever the time runs out.
    audits[i % audits.size()].CheckInstant(std::fmod((i + 1) * std::numbers::phi, 1.0));
  }
}

}  // namespace

MotionTools::MotionTools(const PreparedCell& prepared)
    : campaign(prepared.campaign),
      settings(*campaign.motion),
      oracle(TruthWithOwnModels(prepared)) {
  if (!settings.HasMonitoredScenario()) return;
  replanner.emplace(ScenarioCell(std::make_shared<exact::ContinuousOracle>(oracle), {}), settings);
  if (settings.source.kind == MonitorKind::kRuntime) {
    monitor.emplace(campaign.cell, settings.monitor);
  } else if (settings.source.kind == MonitorKind::kPlugin) {
    plugin_server = std::make_shared<ForkServer>(
        [this](int channel) { ServeMonitorPlugin(campaign, channel); });
  }
}

MotionRunner::MotionRunner(const MotionTools& tools, const ScenarioSettings& scenario,
                           std::uint64_t seed, bool is_first_of_run)
    : tools_(tools),
      scenario_(scenario),
      seed_(seed),
      scenario_cell_(std::make_shared<exact::ContinuousOracle>(tools.oracle), scenario),
      replanner_(tools.replanner),
      monitor_(tools.monitor
                   ? TestRuntimeMonitor(*tools.monitor)
                   : TestUsersMonitor(tools.campaign, tools.plugin_server, is_first_of_run)) {}

std::optional<RunMotion> MotionRunner::Run(std::int64_t number, const Route::Points& generated) {
  const MotionCase motion{tools_.settings, scenario_, seed_, number};
  RunMotion run;
  if (!replanner_ || scenario_.kind == ScenarioKind::kTrajectory) {
    run.simulated = FollowTrajectory(scenario_, scenario_cell_);
    run.judged = JudgeMotion(motion, run.simulated, nullptr);
    return run;
  }
  const std::optional<MotionPlan> plan = PlanMotion(motion, scenario_cell_, generated);
  if (!plan) return std::nullopt;
  run.simulated = Simulate(motion, *plan, scenario_cell_, monitor_.get(), &*replanner_);
  const Simulated unmonitored = Simulate(motion, *plan, scenario_cell_, nullptr, &*replanner_);
  run.judged = JudgeMotion(motion, run.simulated, &unmonitored);
  if (scenario_.kind == ScenarioKind::kGenerated) run.judged.witness.generated = plan->waypoints;
  return run;
}

void MotionRunner::Keep(RunMotion& motion, double seconds) const {
  AuditMotion(motion, seconds);
  MotionWitness& witness = motion.judged.witness;
  AddFrames({tools_.settings, scenario_, seed_, witness.motion}, motion.simulated,
            tools_.campaign.cell, witness);
}

}  // namespace nearmiss
