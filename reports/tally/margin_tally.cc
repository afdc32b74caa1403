#include "reports/tally/margin_tally.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nearmiss {
namespace {

constexpr int kMarginSteps = 100;
// Beyond the cap, each margin is this many times the last, but at least the least, up to the most.
constexpr double kMarginRatio = 1.05;
constexpr double kLeastFarMargin = 1e-4;
constexpr double kMostFarMargin = 100;

std::int64_t Sum(std::span<const std::int64_t> counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

}  // namespace

MarginTally::MarginTally(double checker_cap) : checker_cap_(checker_cap) {
  for (int step = 0; step <= (checker_cap > 0 ? kMarginSteps : 0); ++step)
    margins_.push_back(checker_cap * step / kMarginSteps);
  within_cap_ = margins_.size();
  while (margins_.back() < kMostFarMargin)
    margins_.push_back(std::max(kLeastFarMargin, kMarginRatio * margins_.back()));
  hazards_.fill(Bins(margins_.size() + 1));
  every_pair_ = clear_ = far_clear_ = hazards_;
}

std::size_t MarginTally::BinOf(double distance) const {
  return std::ranges::lower_bound(margins_, distance) - margins_.begin();
}

void MarginTally::Add(const JudgedUnit& unit) {
  lacks_distances_ = lacks_distances_ || unit.lacks_distances;
  if (lacks_distances_) return;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (unit.checker.at(i, kNominal).failed) continue;
    for (const Envelope envelope : kEnvelopes) {
      const Reading& answer = unit.checker.at(i, envelope);
      if (!unit.oracle[i][envelope].raised) {
        const bool is_far = IsBeyondCap(answer, checker_cap_);
        ++clear_[envelope][is_far ? margins_.size() : BinOf(answer.distance)];
        continue;
      }
      const double needed = std::max(answer.distance, unit.margins_needed[i][envelope]);
      ++hazards_[envelope][BinOf(answer.distance)];
      ++every_pair_[envelope][BinOf(needed)];
      safe_margin_[envelope] = std::max(safe_margin_[envelope], needed);
    }
  }
  for (const Envelope envelope : kEnvelopes) {
    for (const double distance : unit.far_distances[envelope])
      far_clear_[envelope][std::max(within_cap_, BinOf(distance))] += unit.SurveyWeight();
  }
}

MarginCurve MarginTally::Curve(Envelope envelope, bool counts_masked) const {
  const auto left_at = [&](const Bins& bins, std::size_t step) {
    return Sum(std::span(bins).subspan(step + 1));
  };
  const Bins& far = far_clear_[envelope];
  MarginCurve curve;
  for (std::size_t step = 0; step < margins_.size(); ++step) {
    // It goes on while a wider margin would mend a miss, and the false alarms can be told.
    const bool goes_on = step < within_cap_ ||
                         (left_at(every_pair_[envelope], step - 1) > every_pair_[envelope].back() &&
                          (Sum(far) > 0 || clear_[envelope].back() == 0) && !is_partly_older_);
    if (!goes_on) break;
    curve.margins.push_back(margins_[step]);
    curve.misses.push_back(left_at(hazards_[envelope], step));
    if (counts_masked && !is_partly_older_)
      curve.masked_misses.push_back(left_at(every_pair_[envelope], step) - curve.misses.back());
    const double far_share =
        FractionOf(Sum(std::span(far).first(step + 1)), std::max<std::int64_t>(Sum(far), 1));
    curve.false_alarms.push_back(
        Sum(std::span(clear_[envelope]).first(step + 1)) +
        std::llround(far_share * static_cast<double>(clear_[envelope].back())));
  }
  if (curve.margins.size() > within_cap_) curve.counted_to = checker_cap_;
  if (std::isfinite(safe_margin_[envelope]) && !is_partly_older_)
    curve.least_safe_margin = std::max(safe_margin_[envelope], 0.0);
  return curve;
}

void MarginTally::Finish(bool counts_masked, Statistics& statistics) const {
  if (lacks_distances_) return;
  statistics.margin_curves = {Curve(kNominal, counts_masked), Curve(kWorstCase, counts_masked)};
}

}  // namespace nearmiss
