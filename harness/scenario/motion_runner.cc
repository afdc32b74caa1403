#include "harness/scenario/motion_runner.h"

#include <cmath>
#include <numbers>

#include "base/stopwatch.h"
#include "harness/scenario/checker_tests.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/motion/motion_audit.h"
#include "oracles/exact/motion/travel_bounds.h"
#include "oracles/fit/pair_bounds.h"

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

/// The same bodies, with each joint off by up to its error as well.
std::shared_ptr<const exact::ExactCell> WithTrackingErrors(exact::ExactCell truth,
                                                           const std::vector<double>& errors) {
  Cell& cell = truth.cell;
  for (Link& link : cell.links) {
    if (link.motion != Motion::kFixed)
      link.flex.play += std::abs(link.multiplier) * errors[link.joint];
  }
  truth.reaches = fit::FindReaches(truth);
  // A rule's own δ stands for the robot's terms, and knows nothing of this scenario.
  const exact::TravelBounds bounds(truth, cell.joints);
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    if (std::optional<double>& own = cell.pairs[index].deflection)
      *own +=
          bounds.distance.col(index).dot(Eigen::VectorXd::Map(errors.data(), std::ssize(errors)));
  }
  return std::make_shared<exact::ExactCell>(truth, cell.pairs);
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

MotionTools::MotionTools(const PreparedCell& prepared_cell)
    : prepared(prepared_cell),
      cell(prepared.campaign.cell),
      settings(*prepared.campaign.motion),
      folder(std::filesystem::absolute(prepared.campaign.file).parent_path()),
      oracle(TruthWithOwnModels(prepared)) {
  for (const ScenarioSettings& scenario : settings.scenarios) {
    if (TestsChecker(scenario.kind) && !prepared.checker->abilities().is_live) {
      throw InputError(
          {prepared.campaign.file.string()},
          fmt::format("scenario {} asks the checker about poses of its own, and recorded "
                      "answers have none for them; use a checker that runs",
                      scenario.name));
    }
    if (scenario.tracking_errors.empty()) continue;
    widened.emplace(scenario.name,
                    WithTrackingErrors(oracle.exact_cell(), scenario.tracking_errors));
  }
  if (!settings.HasMonitoredScenario()) return;
  replanner.emplace(ScenarioCell(std::make_shared<exact::ContinuousOracle>(oracle), {}), settings);
  if (settings.source.kind == MonitorKind::kRuntime) {
    monitor.emplace(cell, settings.monitor);
  } else if (settings.source.kind == MonitorKind::kPlugin) {
    plugin_server = std::make_shared<ForkServer>(
        [this](int channel) { ServeMonitorPlugin(cell, settings, folder, channel); });
  }
}

MotionRunner::MotionRunner(const MotionTools& tools, const ScenarioSettings& scenario,
                           std::uint64_t seed, bool is_first_of_run)
    : tools_(tools),
      scenario_(scenario),
      seed_(seed),
      oracle_(std::make_shared<exact::ContinuousOracle>(
          scenario.tracking_errors.empty() ? tools.oracle : tools.widened.at(scenario.name))),
      replanner_(tools.replanner),
      monitor_(tools.monitor ? TestRuntimeMonitor(*tools.monitor)
                             : TestUsersMonitor(tools.cell, tools.settings, tools.folder,
                                                tools.plugin_server, is_first_of_run)),
      checker_(TestsChecker(scenario.kind) ? tools.prepared.checker->Clone() : nullptr) {}

std::optional<RunMotion> MotionRunner::Run(std::int64_t number, const Route::Points& generated) {
  const ScenarioSettings& member = scenario_.MemberFor(number);
  std::optional<RunMotion> run = Move({tools_.settings, member, seed_, number}, generated);
  if (!run || scenario_.members.empty()) return run;
  MotionWitness& witness = run->judged.witness;
  run->judged.figures.files = {{member.file, number, witness.fault, witness.story,
                                witness.outcomes[kWorstCase].least_clearance}};
  witness.file = member.file;
  witness.story = fmt::format("{} The file is {}.", witness.story, member.file);
  return run;
}

std::optional<RunMotion> MotionRunner::Move(const MotionCase& motion,
                                            const Route::Points& generated) {
  const ScenarioCell scenario_cell(oracle_, motion.scenario);
  if (scenario_.kind == ScenarioKind::kEdges)
    return HuntEdge(motion, scenario_cell, *checker_, generated);
  RunMotion run;
  if (!replanner_ || !IsMonitored(scenario_.kind)) {
    run.simulated = FollowTrajectory(motion.scenario, scenario_cell);
    run.judged = JudgeMotion(motion, run.simulated, nullptr);
    if (checker_) TimeAlarms(motion, *checker_, run);
    return run;
  }
  const std::optional<MotionPlan> plan = PlanMotion(motion, scenario_cell, generated);
  if (!plan) return std::nullopt;
  run.simulated = Simulate(motion, *plan, scenario_cell, monitor_.get(), &*replanner_);
  const Simulated unmonitored = Simulate(motion, *plan, scenario_cell, nullptr, &*replanner_);
  run.judged = JudgeMotion(motion, run.simulated, &unmonitored);
  if (scenario_.kind == ScenarioKind::kGenerated) run.judged.witness.generated = plan->waypoints;
  return run;
}

void MotionRunner::Keep(RunMotion& motion, double seconds) const {
  AuditMotion(motion, seconds);
  MotionWitness& witness = motion.judged.witness;
  AddFrames({tools_.settings, scenario_.MemberFor(witness.motion), seed_, witness.motion},
            motion.simulated, tools_.cell, witness);
}

}  // namespace nearmiss
