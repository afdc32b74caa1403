#include "harness/run/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/input_error.h"
#include "harness/judge/measurements.h"
#include "harness/prove/enclosure.h"
#include "harness/search/witness_study.h"
#include "reports/tally/motion_tally.h"
#include "reports/tally/search_tally.h"

namespace nearmiss {

Job::Job(std::deque<PreparedCell> prepared_cells) : prepared_cells_(std::move(prepared_cells)) {
  const auto phase_of = [](const PreparedCell& prepared) { return prepared.campaign.phase; };
  const auto checkers = static_cast<int>(
      std::ranges::count(prepared_cells_, phase_of(prepared_cells_.front()), phase_of));
  for (int index = 0; index < std::ssize(prepared_cells_); ++index) {
    const PreparedCell& prepared = prepared_cells_[index];
    parts_.push_back({&prepared, &samplers_.emplace_back(MakeSamplers(prepared.campaign)),
                      index - index % checkers, checkers});
    PartRecord record = BeginRecord(prepared.campaign, samplers_.back());
    AddMeasurements(prepared, record);
    AddProtrusions(prepared, record.cell.bodies);
    PlanPart(std::move(record));
  }
  PlanScenarios();
}

void Job::PlanPart(PartRecord record) {
  const int index = static_cast<int>(plan.parts.size());
  const Part& part = parts_[index];
  const Campaign& campaign = part.prepared->campaign;
  const CheckerAbilities abilities = part.prepared->checker->abilities();
  if (!abilities.is_live) RequireFixedSamples(campaign);
  record.counts_masked = abilities.flags_pairs;
  for (int i = 0; i < std::ssize(*part.samplers); ++i) {
    SamplerRecord& sampler = record.statistics.samplers[i];
    sampler.units = (*part.samplers)[i]->units() * Repeats(index, i);
    sampler.planned *= Repeats(index, i);
  }
  std::string search = SearchTally(campaign.cell, campaign.search, *part.samplers, record).Save();
  const std::int64_t most_studies =
      abilities.is_live ? MostStudies(campaign.search, record) : PlannedPart().most_studies;
  plan.parts.push_back(
      {std::move(record), part.prepared->checker_cap, most_studies, std::move(search)});
}

void Job::PlanScenarios() {
  const PreparedCell& prepared = *parts_.front().prepared;
  PartRecord& record = plan.parts.front().record;
  scenarios_ = std::make_unique<Scenarios>(prepared);
  std::ranges::move(scenarios_->warnings(), std::back_inserter(record.warnings));
  plan.scenario_units = scenarios_->units();
  plan.motion = MotionTally(prepared.campaign.motion.get()).Save();
  plan.run = NewRunName();
}

int Job::Repeats(int part, int sampler) const {
  const SamplerKind& kind = *parts_[part].prepared->campaign.samplers[sampler].kind;
  return kind.traits.asks_checker ? parts_[part].checkers : 1;
}

void RequireWork(const Campaign& campaign) {
  const Place file{campaign.file.string()};
  if (campaign.samplers.empty() && !campaign.motion && campaign.measurements.empty()) {
    throw InputError(file,
                     R"(the file has no sampler; add a [[sampler]] table with kind = "random")");
  }
  if (campaign.cell.pairs.empty()) {
    throw InputError(file,
                     "the cell has no pair to check; add an obstacle, or allow fewer pairs (see "
                     "nearmiss inspect)");
  }
}

}  // namespace nearmiss
