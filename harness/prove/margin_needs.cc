#include "harness/prove/margin_needs.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace nearmiss {
namespace {

/// No pair's margin counts for more than this.
double GreatestSureMargin(const PreparedCell& prepared) {
  const CheckerAbilities abilities = prepared.checker->abilities();
  if (abilities.flags_pairs) return kInfinity;
  // A bare distance meets the checker's margin; one that names the nearest pair, that pair's.
  const Cell& cell = prepared.campaign.cell;
  const double own = prepared.campaign.checker.margin;
  const std::vector<double> q = ZeroPose(cell);
  CheckerAnswers answers;
  answers.Reset(1, cell.pairs.size());
  if (abilities.is_live) prepared.checker->Clone()->Check({q, q.size()}, kInfinity, answers);
  const Reading& answer = answers.at(0, kNominal);
  if (abilities.is_live && answer.pair == kNone && !std::isnan(answer.distance)) return own;
  return std::min(own, std::ranges::min(cell.pairs, {}, &Pair::margin).margin);
}

}  // namespace

MarginNeeds::MarginNeeds(const PreparedCell& prepared, const fit::Separator& separator)
    : margins(prepared.campaign.cell.pairs.size()), needs(margins.size()), rooms(margins.size()) {
  const Cell& cell = prepared.campaign.cell;
  const CheckerSettings& checker = prepared.campaign.checker;
  // The runtime checker takes its own rounding off every distance that it gives.
  if (!checker.kind->subtracts_rounding)
    checker_rounding = prepared.campaign.proof.checker_rounding;
  const bool is_covered = (checker.envelope && !checker.IsUsersOwn()) || !HasDeflection(cell);
  const double most = GreatestSureMargin(prepared);
  tbb::parallel_for(0, static_cast<int>(cell.pairs.size()), [&](int index) {
    const Pair& pair = cell.pairs[index];
    const double need = pair.clearance + checker_rounding - checker.skin;
    margins[index] = std::min(pair.margin, most);
    needs[index] = {need, need + (is_covered ? 0 : separator.GreatestDeflection(index))};
    rooms[index] = {margins[index] - needs[index][kNominal],
                    margins[index] - needs[index][kWorstCase]};
  });
}

}  // namespace nearmiss
