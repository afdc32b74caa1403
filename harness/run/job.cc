#include "harness/run/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/input_error.h"
#include "harness/prove/enclosure.h"
#include "harness/search/witness_study.h"
#include "reports/tally/motion_tally.h"
#include "reports/tally/search_tally.h"
#include "reports/verdict/criterion_kind.h"

namespace nearmiss {
namespace {

bool HasWork(const Campaign& campaign) {
  return !campaign.samplers.empty() || campaign.motion || !campaign.measurements.empty();
}

}  // namespace

Job::Job(std::deque<PreparedCell> prepared_cells, bool for_reports)
    : prepared_cells_(std::move(prepared_cells)) {
  const auto phase_of = [](const PreparedCell& prepared) { return prepared.campaign.phase; };
  const auto checkers = static_cast<int>(
      std::ranges::count(prepared_cells_, phase_of(prepared_cells_.front()), phase_of));
  for (int index = 0; index < std::ssize(prepared_cells_); ++index) {
    const PreparedCell& prepared = prepared_cells_[index];
    const int first_part = index - index % checkers;
    parts_.push_back({&prepared, &samplers_.emplace_back(MakeSamplers(prepared.campaign)),
                      ScenariosFor(prepared, first_part), first_part, checkers});
    PartRecord record = BeginRecord(prepared.campaign, samplers_.back(), for_reports);
    AddMeasurements(prepared, record);
    if (for_reports) AddProtrusions(prepared, record.cell.bodies);
    PlanPart(std::move(record));
  }
  plan.run = NewRunName();
}

void Job::PlanPart(PartRecord record) {
  const int index = static_cast<int>(plan.parts.size());
  const Part& part = parts_[index];
  const Campaign& campaign = part.prepared->campaign;
  const CheckerAbilities abilities = part.prepared->checker->abilities();
  if (!abilities.is_live) RequireFixedSamples(campaign.samplers, campaign.file);
  if (!HasWork(campaign)) {
    record.assumptions.push_back(Open(
        "empty-phase", {campaign.phase},
        fmt::format("Phase {} has no sampler, scenario or measurement, so nothing in it is judged.",
                    campaign.phase),
        "Give it some work, or remove the phase.", "[[sampler]]\nkind = \"random\"", Stake::kRun));
  }
  record.counts_masked = abilities.flags_pairs;
  for (int i = 0; i < std::ssize(*part.samplers); ++i) {
    SamplerRecord& sampler = record.statistics.samplers[i];
    sampler.units = (*part.samplers)[i]->units() * Repeats(index, i);
    sampler.planned *= Repeats(index, i);
  }
  std::string search = SearchTally(campaign.cell, campaign.search, *part.samplers, record).Save();
  const std::int64_t most_studies =
      abilities.is_live
          ? MostStudies(campaign.search, record.statistics.samplers, campaign.cell.joints.size())
          : PlannedPart().most_studies;
  plan.parts.push_back({std::move(record), part.prepared->checker_cap, most_studies,
                        std::move(search), part.scenarios->units(),
                        MotionTally(campaign.motion.get()).Save()});
}

const Scenarios* Job::ScenariosFor(const PreparedCell& prepared, int first_part) {
  for (const Part& other : std::span(parts_).subspan(first_part)) {
    if (other.scenarios->HoldFor(prepared.campaign.checker)) return other.scenarios;
  }
  return &scenarios_.emplace_back(prepared);
}

int Job::Repeats(int part, int sampler) const {
  const SamplerKind& kind = *parts_[part].prepared->campaign.samplers[sampler].kind;
  return kind.traits.asks_checker ? parts_[part].checkers : 1;
}

bool Job::ForbidsAnyMiss(int part) const {
  const AcceptanceSettings& acceptance = parts_[part].prepared->campaign.acceptance;
  for (const CriterionKind& kind : CriterionKinds()) {
    if (!kind.counts_misses) continue;
    for (const LimitKey& key : kind.limits) {
      const bool is_count = !key.dimension;
      if (is_count && acceptance.LimitOf(key) != 0) return false;
    }
  }
  return acceptance.waivers.empty();
}

void RequireWork(const CampaignParts& parts) {
  const Place file{parts.front().file.string()};
  if (std::ranges::none_of(parts, HasWork)) {
    throw InputError(file,
                     R"(the file has no sampler; add a [[sampler]] table with kind = "random")");
  }
  if (std::ranges::any_of(parts, [](const Campaign& part) { return part.cell.pairs.empty(); })) {
    throw InputError(file,
                     "the cell has no pair to check; add an obstacle, or allow fewer pairs (see "
                     "nearmiss inspect)");
  }
}

}  // namespace nearmiss
