#include "harness/scenario/scenarios.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/input_error.h"
#include "base/quoting.h"
#include "harness/scenario/motion_judge.h"
#include "reports/render/text_table.h"

namespace nearmiss {

struct Scenarios::Shared {
  explicit Shared(const PreparedCell& prepared)
      : campaign(prepared.campaign), settings(*campaign.motion), oracle(prepared.truth) {
    const auto monitored = std::ranges::find_if(settings.scenarios, [](const auto& scenario) {
      return scenario.kind != ScenarioKind::kTrajectory;
    });
    if (monitored == settings.scenarios.end()) return;
    first_monitored = &*monitored;
    replanner.emplace(ScenarioCell(std::make_shared<exact::ContinuousOracle>(oracle), {}),
                      settings);
    if (settings.source.kind == MonitorKind::kRuntime) {
      monitor.emplace(campaign.cell, settings.monitor);
    } else if (settings.source.kind == MonitorKind::kPlugin) {
      plugin_server = std::make_shared<ForkServer>(
          [this](int channel) { ServeMonitorPlugin(campaign, channel); });
    }
  }

  const Campaign& campaign;
  const MotionSettings& settings;
  const ScenarioSettings* first_monitored = nullptr;
  std::shared_ptr<ForkServer> plugin_server;
  // To be copied by each thread.
  exact::ContinuousOracle oracle;
  std::optional<Replanner> replanner;
  std::optional<runtime::Monitor> monitor;
};

namespace {

constexpr std::int64_t kMostMotionsInAUnit = 32;
// A unit gives one witness, so even a small scenario is cut into several.
constexpr std::int64_t kLeastUnits = 4;

std::int64_t UnitSize(const ScenarioSettings& scenario) {
  return std::clamp<std::int64_t>(scenario.count / kLeastUnits, 1, kMostMotionsInAUnit);
}

std::int64_t UnitsOf(const ScenarioSettings& scenario) {
  return (scenario.count - 1) / UnitSize(scenario) + 1;
}

/// Judges the motions from `first` up to `end`, and keeps the worst as a witness. A replay gives
/// the witness that it repeats.
ScenarioRecord RunMotions(const Scenarios::Shared& shared, const ScenarioSettings& scenario,
                          std::uint64_t seed, std::int64_t first, std::int64_t end,
                          const MotionWitness* repeated = nullptr) {
  const ScenarioCell scenario_cell(std::make_shared<exact::ContinuousOracle>(shared.oracle),
                                   scenario);
  std::optional<Replanner> replanner = shared.replanner;
  const bool is_first_of_run =
      repeated == nullptr && first == 0 && &scenario == shared.first_monitored;
  const std::unique_ptr<TestedMonitor> monitor =
      shared.monitor ? TestRuntimeMonitor(*shared.monitor)
                     : TestUsersMonitor(shared.campaign, shared.plugin_server, is_first_of_run);
  const auto generated = repeated != nullptr ? repeated->generated : Route::Points();
  ScenarioRecord all;
  Simulated worst;
  MotionWitness witness;
  for (std::int64_t number = first; number < end; ++number) {
    const MotionCase motion{shared.settings, scenario, seed, number};
    Simulated simulated;
    JudgedMotion judged;
    if (!replanner || scenario.kind == ScenarioKind::kTrajectory) {
      simulated = FollowTrajectory(scenario, scenario_cell);
      judged = JudgeMotion(motion, simulated, nullptr);
    } else if (const std::optional<MotionPlan> plan =
                   PlanMotion(motion, scenario_cell, generated)) {
      simulated = Simulate(motion, *plan, scenario_cell, monitor.get(), &*replanner);
      const Simulated unmonitored = Simulate(motion, *plan, scenario_cell, nullptr, &*replanner);
      judged = JudgeMotion(motion, simulated, &unmonitored);
      if (scenario.kind == ScenarioKind::kGenerated) judged.witness.generated = plan->waypoints;
    } else {
      ++all.counts.not_generated;
      continue;
    }
    all.Merge(judged.figures);
    if (worst.segments.empty() || judged.witness.Rank() < witness.Rank()) {
      worst = std::move(simulated);
      witness = std::move(judged.witness);
    }
  }
  if (worst.segments.empty()) return all;
  AddFrames({shared.settings, scenario, seed, witness.motion}, worst, shared.campaign.cell,
            witness);
  all.witnesses.push_back(std::move(witness));
  return all;
}

/// An empty one if the record did not keep it.
MotionWitness StoredWitness(const PartRecord& record, const std::string& id) {
  if (!record.motion) return {};
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) {
      if (scenario.WitnessId(witness) == id) return witness;
    }
  }
  return {};
}

std::string Timeline(const MotionWitness& witness, const Cell& cell) {
  TextTable table("rllr");
  for (const MotionEvent& event : witness.events) {
    const std::string bodies =
        event.pair < 0 ? ""
                       : fmt::format("{} and {}", cell.bodies[cell.pairs[event.pair].a].name,
                                     cell.bodies[cell.pairs[event.pair].b].name);
    table.Add({fmt::format("{:.3f} s", event.time), event.note.empty() ? NameOf(event.level) : "",
               event.note.empty() ? (bodies.empty() ? event.alarm : bodies) : event.note,
               event.distance ? FormatLength(*event.distance) : ""});
  }
  return witness.events.empty() ? "" : table.Render("    ");
}

}  // namespace

Scenarios::Scenarios(const PreparedCell& prepared) {
  if (prepared.campaign.motion && !prepared.campaign.motion->scenarios.empty()) {
    shared_ = std::make_shared<Shared>(prepared);
  }
}

std::int64_t Scenarios::units() const {
  std::int64_t units = 0;
  if (!shared_) return units;
  for (const ScenarioSettings& scenario : shared_->settings.scenarios) units += UnitsOf(scenario);
  return units;
}

std::vector<std::string> Scenarios::warnings() const {
  std::vector<std::string> warnings;
  if (!shared_) return warnings;
  const bool has_gravity = std::ranges::any_of(
      shared_->campaign.cell.links, [](const Link& link) { return !link.weight_W.isZero(0); });
  for (const ScenarioSettings& scenario : shared_->settings.scenarios) {
    if (has_gravity && std::ranges::count(scenario.events, ScenarioEvent::Kind::kGrasp,
                                          &ScenarioEvent::kind) > 0) {
      warnings.push_back(fmt::format(
          "scenario {} grasps a free payload, which has no weight; allow for it in tip_force",
          scenario.name));
    }
  }
  return warnings;
}

std::shared_ptr<const MotionUnit> Scenarios::Run(std::int64_t unit) const {
  const std::vector<ScenarioSettings>& scenarios = shared_->settings.scenarios;
  std::size_t index = 0;
  while (unit >= UnitsOf(scenarios.at(index))) unit -= UnitsOf(scenarios[index++]);
  const ScenarioSettings& scenario = scenarios[index];
  const std::int64_t first = unit * UnitSize(scenario);
  return std::make_shared<MotionUnit>(
      MotionUnit{index, RunMotions(*shared_, scenario, shared_->campaign.seed, first,
                                   std::min(first + UnitSize(scenario), scenario.count))});
}

std::vector<std::string> MotionWitnessIds(const PartRecord& record) {
  std::vector<std::string> ids;
  if (!record.motion) return ids;
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) {
      if (witness.fault >= MotionFault::kUndecided) ids.push_back(scenario.WitnessId(witness));
    }
  }
  return ids;
}

MotionReplay ReplayMotions(const PreparedCell& prepared, const PartRecord& record,
                           const std::vector<std::string>& ids) {
  const Place campaign{prepared.campaign.file.string()};
  if (!prepared.campaign.motion)
    throw InputError(campaign, "it has no scenario to replay; add the log's");
  const Scenarios::Shared shared(prepared);
  MotionReplay replay;
  for (const std::string& id : ids) {
    const std::string name = id.substr(0, id.rfind(':'));
    const std::int64_t number = std::stoll(id.substr(name.size() + 1));
    const auto scenario =
        std::ranges::find(shared.settings.scenarios, name, &ScenarioSettings::name);
    if (scenario == shared.settings.scenarios.end()) {
      throw InputError(campaign, fmt::format("it has no scenario \"{}\"; add the log's", name));
    }
    const MotionWitness repeated = StoredWitness(record, id);
    const ScenarioRecord again =
        RunMotions(shared, *scenario, record.provenance.seed, number, number + 1, &repeated);
    if (again.witnesses.empty()) {
      replay.stands = true;
      replay.text += fmt::format("{}  cannot be generated in this campaign\n", Printable(id));
      continue;
    }
    const MotionWitness& witness = again.witnesses.front();
    if (again.counts.cut_short > 0 && witness.fault < MotionFault::kUndecided) {
      replay.stands = true;
      replay.text += fmt::format("{}  is cut short by the scenario's duration\n", Printable(id));
      continue;
    }
    const bool stands = witness.fault >= MotionFault::kUndecided;
    replay.stands |= stands;
    replay.text += fmt::format("{}  {}\n{}{}", Printable(id),
                               stands ? fmt::format("STANDS: {}", NameOf(witness.fault)) : "mended",
                               Wrap(witness.story, "  ", "  "),
                               stands ? Timeline(witness, prepared.campaign.cell) : "");
  }
  return replay;
}

}  // namespace nearmiss
