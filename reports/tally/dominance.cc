#include "reports/tally/dominance.h"

#include <algorithm>

namespace nearmiss {
namespace {

// A pair that ends up dominant stays under kCandidateShare in the first kPilotSamples with a
// probability below 1e-40.
constexpr std::int64_t kPilotSamples = 512;
constexpr double kCandidateShare = 0.85;

}  // namespace

DominanceTally::DominanceTally(std::size_t pairs) : totals_(pairs), is_candidate_(pairs, true) {}

void DominanceTally::Add(const JudgedUnit& unit) {
  Pattern pattern;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (unit.checker.at(i, kNominal).failed) continue;
    ++samples_;
    for (const Envelope envelope : kEnvelopes) {
      pattern.hazards.clear();
      pattern.alarms.clear();
      pattern.lumped_miss = false;
      for (const Hazard& hazard : unit.HazardsOf(i)) {
        if (hazard.In(envelope)) pattern.hazards.push_back(hazard.pair);
      }
      unit.checker.ForEachFlagged(i, envelope, [&](int pair) { pattern.alarms.push_back(pair); });
      for (const int pair : pattern.hazards) ++totals_[pair].hazards[envelope];
      for (const int pair : pattern.alarms) ++totals_[pair].alarms[envelope];
      if (!has_candidates_) continue;
      Lump(pattern);
      if (unit.checker.at(i, envelope).raised && pattern.alarms.empty()) pattern.alarms = {kNone};
      ++patterns_[envelope][pattern];
    }
  }
  if (!has_chosen_ && samples_ >= kPilotSamples) ChooseCandidates();
}

void DominanceTally::ChooseCandidates() {
  has_chosen_ = true;
  for (std::size_t pair = 0; pair < totals_.size(); ++pair) {
    const auto most =
        std::max(std::ranges::max(totals_[pair].hazards), std::ranges::max(totals_[pair].alarms));
    is_candidate_[pair] =
        static_cast<double>(most) >= kCandidateShare * static_cast<double>(samples_);
  }
  has_candidates_ = std::ranges::count(is_candidate_, true) > 0;
}

void DominanceTally::Lump(Pattern& pattern) const {
  const auto is_lumped = [&](int pair) { return !is_candidate_[pair]; };
  pattern.lumped_miss = std::ranges::any_of(pattern.hazards, [&](int pair) {
    return is_lumped(pair) && !std::ranges::binary_search(pattern.alarms, pair);
  });
  for (std::vector<int>* pairs : {&pattern.hazards, &pattern.alarms}) {
    if (std::erase_if(*pairs, is_lumped) > 0) pairs->push_back(kNone);
  }
}

void DominanceTally::Finish(Statistics& statistics) const {
  std::vector<bool> dominant(totals_.size());
  for (int pair = 0; pair < std::ssize(totals_) && samples_ > 0; ++pair) {
    for (const Envelope envelope : kEnvelopes) {
      const DominantPair entry{pair, envelope,
                               FractionOf(totals_[pair].hazards[envelope], samples_),
                               FractionOf(totals_[pair].alarms[envelope], samples_)};
      if (dominant[pair] || std::max(entry.hazard_share, entry.alarm_share) < kDominantShare)
        continue;
      dominant[pair] = true;
      statistics.dominant_pairs.push_back(entry);
    }
  }
  if (statistics.dominant_pairs.empty()) return;

  const auto counts = [&](int pair) { return pair == kNone || !dominant[pair]; };
  for (const Envelope envelope : kEnvelopes) {
    Counts& without = statistics.random_counts_without_dominant[envelope];
    for (const auto& entry : patterns_[envelope]) {
      const Pattern& pattern = entry.first;
      const bool alarm = std::ranges::any_of(pattern.alarms, counts);
      const bool miss =
          pattern.lumped_miss || std::ranges::any_of(pattern.hazards, [&](int pair) {
            return pair != kNone && counts(pair) && std::ranges::count(pattern.alarms, pair) == 0;
          });
      without.Add(OutcomeOf(std::ranges::any_of(pattern.hazards, counts), alarm), entry.second);
      if (alarm && miss) without.masked_misses += entry.second;
    }
  }
}

}  // namespace nearmiss
