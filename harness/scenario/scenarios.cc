#include "harness/scenario/scenarios.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/motion_judge.h"
#include "model/io/input_error.h"
#include "reports/record/words.h"
#include "reports/render/text_table.h"

namespace nearmiss {

struct Scenarios::Prepared {
  explicit Prepared(const Rig& rig)
      : campaign(rig.campaign), settings(*campaign.motion), oracle(rig.truth) {
    const auto monitored = std::ranges::find_if(settings.scenarios, [](const auto& scenario) {
      return scenario.kind != ScenarioKind::kTrajectory;
    });
    if (monitored == settings.scenarios.end()) return;
    first_monitored = &*monitored;
    replanner.emplace(Stage(std::make_shared<exact::ContinuousOracle>(oracle), {}), settings);
    if (settings.source.kind == MonitorKind::kRuntime) {
      monitor.emplace(campaign.cell, settings.monitor);
    } else if (settings.source.kind == MonitorKind::kPlugin) {
      plugin_server = std::make_shared<external::ForkServer>(
          [this](int channel) { ServeMonitorPlugin(campaign, channel); });
    }
  }

  const Campaign& campaign;
  const MotionSettings& settings;
  const ScenarioSettings* first_monitored = nullptr;
  std::shared_ptr<external::ForkServer> plugin_server;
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

/// Judges the motions from `first` up to `end`, and keeps the gravest as a witness. A replay gives
/// the witness that it repeats.
ScenarioRecord RunMotions(const Scenarios::Prepared& prepared, const ScenarioSettings& scenario,
                          std::uint64_t seed, std::int64_t first, std::int64_t end,
                          const MotionWitness* repeated = nullptr) {
  const Stage stage(std::make_shared<exact::ContinuousOracle>(prepared.oracle), scenario);
  std::optional<Replanner> replanner = prepared.replanner;
  const bool is_first_of_run =
      repeated == nullptr && first == 0 && &scenario == prepared.first_monitored;
  const std::unique_ptr<TestedMonitor> monitor =
      prepared.monitor
          ? TestRuntimeMonitor(*prepared.monitor)
          : TestUsersMonitor(prepared.campaign, prepared.plugin_server, is_first_of_run);
  const auto generated = repeated != nullptr ? repeated->generated : Route::Points();
  ScenarioRecord all;
  Simulated gravest;
  MotionWitness witness;
  for (std::int64_t number = first; number < end; ++number) {
    const MotionCase motion{prepared.settings, scenario, seed, number};
    Simulated simulated;
    JudgedMotion judged;
    if (!replanner || scenario.kind == ScenarioKind::kTrajectory) {
      simulated = FollowTrajectory(scenario, stage);
      judged = JudgeMotion(motion, simulated, nullptr);
    } else if (const std::optional<MotionPlan> plan = PlanMotion(motion, stage, generated)) {
      simulated = Simulate(motion, *plan, stage, monitor.get(), &*replanner);
      const Simulated unmonitored = Simulate(motion, *plan, stage, nullptr, &*replanner);
      judged = JudgeMotion(motion, simulated, &unmonitored);
      if (scenario.kind == ScenarioKind::kGenerated) judged.witness.generated = plan->waypoints;
    } else {
      ++all.counts.not_generated;
      continue;
    }
    all.Merge(judged.figures);
    if (gravest.stretches.empty() || judged.witness.Rank() < witness.Rank()) {
      gravest = std::move(simulated);
      witness = std::move(judged.witness);
    }
  }
  if (gravest.stretches.empty()) return all;
  AddFrames({prepared.settings, scenario, seed, witness.motion}, gravest, prepared.campaign.cell,
            witness);
  all.witnesses.push_back(std::move(witness));
  return all;
}

/// An empty one if the record did not keep it.
MotionWitness StoredWitness(const RunRecord& record, const std::string& id) {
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

Scenarios::Scenarios(const Rig& rig) {
  if (rig.campaign.motion && !rig.campaign.motion->scenarios.empty()) {
    prepared_ = std::make_shared<Prepared>(rig);
  }
}

std::int64_t Scenarios::units() const {
  std::int64_t units = 0;
  if (!prepared_) return units;
  for (const ScenarioSettings& scenario : prepared_->settings.scenarios) units += UnitsOf(scenario);
  return units;
}

std::vector<std::string> Scenarios::warnings() const {
  std::vector<std::string> warnings;
  if (!prepared_) return warnings;
  const bool has_gravity = std::ranges::any_of(
      prepared_->campaign.cell.links, [](const Link& link) { return !link.weight_W.isZero(0); });
  for (const ScenarioSettings& scenario : prepared_->settings.scenarios) {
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
  const std::vector<ScenarioSettings>& scenarios = prepared_->settings.scenarios;
  std::size_t index = 0;
  while (unit >= UnitsOf(scenarios.at(index))) unit -= UnitsOf(scenarios[index++]);
  const ScenarioSettings& scenario = scenarios[index];
  const std::int64_t first = unit * UnitSize(scenario);
  return std::make_shared<MotionUnit>(
      MotionUnit{index, RunMotions(*prepared_, scenario, prepared_->campaign.seed, first,
                                   std::min(first + UnitSize(scenario), scenario.count))});
}

std::vector<std::string> MotionWitnessIds(const RunRecord& record) {
  std::vector<std::string> ids;
  if (!record.motion) return ids;
  for (const ScenarioRecord& scenario : record.motion->scenarios) {
    for (const MotionWitness& witness : scenario.witnesses) {
      if (witness.fault >= MotionFault::kUndecided) ids.push_back(scenario.WitnessId(witness));
    }
  }
  return ids;
}

MotionReplay ReplayMotions(const Rig& rig, const RunRecord& record,
                           const std::vector<std::string>& ids) {
  const Place campaign{rig.campaign.file.string()};
  if (!rig.campaign.motion)
    throw InputError(campaign, "it has no scenario to replay; add the log's");
  const Scenarios::Prepared prepared(rig);
  MotionReplay replay;
  for (const std::string& id : ids) {
    const std::string name = id.substr(0, id.rfind(':'));
    const std::int64_t number = std::stoll(id.substr(name.size() + 1));
    const auto scenario =
        std::ranges::find(prepared.settings.scenarios, name, &ScenarioSettings::name);
    if (scenario == prepared.settings.scenarios.end()) {
      throw InputError(campaign, fmt::format("it has no scenario \"{}\"; add the log's", name));
    }
    const MotionWitness repeated = StoredWitness(record, id);
    const ScenarioRecord again =
        RunMotions(prepared, *scenario, record.provenance.seed, number, number + 1, &repeated);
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
                               stands ? Timeline(witness, rig.campaign.cell) : "");
  }
  return replay;
}

}  // namespace nearmiss
