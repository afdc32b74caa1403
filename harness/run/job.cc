#include "harness/run/job.h"

#include <algorithm>
#include <utility>
#include "base/input_error.h"
#include "harness/judge/measurements.h"
#include "reports/tally/motion_tally.h"
#include "reports/tally/search_tally.h"
#include "reports/verdict/assessment.h"

namespace nearmiss {

namespace {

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

}  // namespace

std::vector<Campaign> PartsOf(Campaign campaign) {
  std::vector<Campaign> parts = std::exchange(campaign.others, {});
  parts.insert(parts.begin(), std::move(campaign));
  return parts;
}

Job::Job(Campaign campaign) {
  std::vector<Campaign> campaigns = PartsOf(std::move(campaign));
  for (const Campaign& part : campaigns) RequireWork(part);
  const auto checkers =
      static_cast<int>(std::ranges::count(campaigns, campaigns.front().phase, &Campaign::phase));
  for (int index = 0; index < std::ssize(campaigns); ++index) {
    const int lead = index - index % checkers;
    const PreparedCell& prepared = prepared_cells_.emplace_back(
        std::move(campaigns[index]), lead < index ? prepared_cells_[lead].truth : nullptr);
    parts_.push_back(
        {&prepared, &samplers_.emplace_back(MakeSamplers(prepared.campaign)), lead, checkers});
    RunRecord record = BeginRecord(prepared.campaign, samplers_.back());
    AddMeasurements(prepared, record);
    PlanPart(std::move(record));
  }
  PlanScenarios();
}

Job::Job(const PreparedCell& prepared, const Samplers& samplers, RunRecord record)
    : parts_{{&prepared, &samplers, 0, 1}} {
  AddMeasurements(prepared, record);
  PlanPart(std::move(record));
  PlanScenarios();
}

void Job::PlanPart(RunRecord record) {
  const int index = static_cast<int>(plan.parts.size());
  const Part& part = parts_[index];
  const Campaign& campaign = part.prepared->campaign;
  const CheckerAbilities abilities = part.prepared->checker->abilities();
  if (!abilities.is_live) RequireFixedSamples(campaign, *part.samplers);
  record.counts_masked = abilities.flags_pairs;
  for (int i = 0; i < std::ssize(*part.samplers); ++i) {
    SamplerRecord& sampler = record.statistics.samplers[i];
    sampler.units = (*part.samplers)[i]->units() * Repeats(index, i);
    sampler.planned *= Repeats(index, i);
  }
  std::string search = SearchTally(campaign, record).Save();
  plan.parts.push_back({std::move(record), campaign.acceptance, DoubtsOf(campaign),
                        part.prepared->checker_cap, std::move(search)});
}

void Job::PlanScenarios() {
  const PreparedCell& prepared = *parts_.front().prepared;
  RunRecord& record = plan.parts.front().record;
  scenarios_ = std::make_unique<Scenarios>(prepared);
  std::ranges::move(scenarios_->warnings(), std::back_inserter(record.warnings));
  plan.scenario_units = scenarios_->units();
  plan.motion = MotionTally(prepared.campaign, record).Save();
  plan.run = NewRunName();
}

std::vector<const Campaign*> Job::Campaigns() const {
  std::vector<const Campaign*> campaigns;
  campaigns.reserve(parts_.size());
  for (const Part& part : parts_) campaigns.push_back(&part.prepared->campaign);
  return campaigns;
}

int Job::Repeats(int part, int sampler) const {
  return (*parts_[part].samplers)[sampler]->asks_checker() ? parts_[part].checkers : 1;
}

}  // namespace nearmiss
