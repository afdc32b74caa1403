#include "harness/prove/untested_pairs.h"

#include <tbb/parallel_for_each.h>

#include "base/supervision.h"
#include "oracles/fit/separation.h"
#include "samplers/closed_chain.h"

namespace nearmiss {

std::map<int, UntestedPair> SearchUntestedPairs(const PreparedCell& prepared, std::int64_t planned,
                                                const std::vector<int>& pairs) {
  const Campaign& campaign = prepared.campaign;
  constexpr double kMostBoxes = 1e15;
  const SearchSettings& search = campaign.search;
  const auto boxes = static_cast<std::int64_t>(
      std::min(kMostBoxes, static_cast<double>(search.apart_boxes) +
                               search.apart_boxes_per_sample * static_cast<double>(planned)));
  if (planned == 0 || boxes == 0 || pairs.empty()) return {};

  BeginStep("Proving apart the pairs that no sample came near");
  const fit::Separator separator(prepared.truth);
  const fit::SeparationBudget budget{1 + boxes / std::ssize(campaign.cell.pairs), IsCancelled};
  const Envelope envelope = HasDeflection(campaign.cell) ? kWorstCase : kNominal;
  std::map<int, UntestedPair> results;
  for (const int pair : pairs) results[pair];
  tbb::parallel_for_each(results, [&](auto& entry) {
    const fit::Separation found = separator.Separate(entry.first, envelope, budget);
    if (found.outcome == fit::Separation::Outcome::kApart) entry.second.clearance = found.clearance;
    if (found.outcome != fit::Separation::Outcome::kHazard) return;
    if (auto q = CloseAroundPair(campaign.cell, entry.first, found.q))
      entry.second.q = std::move(*q);
  });
  ThrowIfCancelled();
  return results;
}

}  // namespace nearmiss
