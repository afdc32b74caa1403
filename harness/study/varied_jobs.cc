#include "harness/study/varied_jobs.h"

#include <algorithm>

#include "base/supervision.h"
#include "harness/study/likeness.h"
#include "oracles/fit/fit.h"

namespace nearmiss {
namespace {

/// Prepares parts one after another, each with what the earlier ones can give it.
class Preparer {
 public:
  void Add(Campaign campaign, std::deque<PreparedCell>& cells) {
    ThrowIfCancelled();
    std::shared_ptr<const exact::ExactCell> truth;
    std::optional<Assumptions> allowances;
    const Cell* fitted = nullptr;
    for (const Earlier& other : earlier_) {
      const Likeness likeness(other.campaign, campaign);
      if (likeness.SharesTruth()) truth = other.truth;
      if (likeness.SharesAllowances()) allowances = other.allowances;
      if (likeness.SharesFittedModels()) fitted = &other.campaign.cell;
      if (allowances && fitted != nullptr) break;
    }
    if (!campaign.checker.IsUsersOwn()) Fit(fitted, campaign);

    Earlier& kept = earlier_.emplace_back(Earlier{campaign});
    PreparedCell& prepared = cells.emplace_back(std::move(campaign), std::move(truth));
    kept.truth = prepared.truth;
    kept.allowances = allowances ? std::move(*allowances) : MeasureAllowances(prepared);
    std::ranges::copy(kept.allowances, std::back_inserter(prepared.campaign.assumptions));
  }

 private:
  struct Earlier {
    Campaign campaign;  ///< With its fitted models, before they are padded or become hulls.
    std::shared_ptr<const exact::ExactCell> truth = {};
    Assumptions allowances = {};
  };

  static void Fit(const Cell* fitted, Campaign& campaign) {
    std::vector<Body>& bodies = campaign.cell.bodies;
    for (std::size_t i = 0; i < bodies.size() && fitted != nullptr; ++i) {
      if (bodies[i].fitted) bodies[i].model = fitted->bodies[i].model;
    }
    fit::FitModels(campaign.fit, campaign.cell);
  }

  std::deque<Earlier> earlier_;
};

const Campaign& CampaignOf(const StreamPart& taker) { return taker.part().prepared->campaign; }

/// Lets the parts of `joining` take the units of `stream`, if those are what they would have had.
bool TryJoin(const Stream& joining, Stream& stream) {
  if (joining.sampler != stream.sampler) return false;
  std::vector<StreamPart> takers = joining.parts;
  if (joining.sampler != kScenarios) {
    if (!Likeness(CampaignOf(stream.first()), CampaignOf(joining.first()))
             .SharesSampler(stream.sampler))
      return false;
  } else {
    // A phase's checkers may have scenarios of their own, or those of an earlier one.
    if (takers.size() != static_cast<std::size_t>(stream.first().part().checkers)) return false;
    for (std::size_t i = 0; i < takers.size(); ++i) {
      if (!Likeness(CampaignOf(stream.parts[i]), CampaignOf(takers[i])).SharesScenarios())
        return false;
      takers[i].scenarios = stream.parts[i].scenarios;
    }
  }
  std::ranges::copy(takers, std::back_inserter(stream.parts));
  return true;
}

}  // namespace

std::deque<Job> PrepareVariedJobs(std::vector<CampaignParts> campaigns) {
  Preparer preparer;
  std::deque<Job> jobs;
  for (CampaignParts& parts : campaigns) {
    std::deque<PreparedCell> cells;
    for (Campaign& part : parts) preparer.Add(std::move(part), cells);
    jobs.emplace_back(std::move(cells), /*for_reports=*/false);
  }
  return jobs;
}

std::vector<Stream> SharedStreams(const std::deque<Job>& jobs) {
  std::vector<Stream> streams;
  for (const Job& job : jobs) {
    for (Stream& own : StreamsOf(job)) {
      ThrowIfCancelled();
      if (own.IsSteered()) continue;
      if (std::ranges::none_of(streams, [&](Stream& stream) { return TryJoin(own, stream); }))
        streams.push_back(std::move(own));
    }
  }
  return streams;
}

}  // namespace nearmiss
