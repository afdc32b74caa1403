#include "harness/judge/diagnoser.h"

#include <algorithm>

namespace nearmiss {
namespace {

/// Whether the sampler's clear samples stand for the clear space, as well as any of the run's do.
bool StandsForSpace(const std::vector<SamplerSettings>& samplers, int sampler) {
  const auto is_uniform = [](const SamplerSettings& one) -> bool {
    return one.kind->traits.is_uniform;
  };
  return std::ranges::none_of(samplers, is_uniform) || is_uniform(samplers[sampler]);
}

void CountFalseAlarm(const Cell& cell, const JudgedUnit& unit, std::size_t i,
                     Diagnosis& diagnosis) {
  ++diagnosis.false_alarms;
  std::vector<int> pairs;
  std::map<int, std::size_t> pairs_of_body;
  unit.checker.ForEachFlagged(i, kNominal, [&](int pair) {
    pairs.push_back(pair);
    ++pairs_of_body[cell.pairs[pair].a];
    ++pairs_of_body[cell.pairs[pair].b];
  });
  const auto add = [&](AlarmSource& source, std::size_t its_pairs) {
    ++source.samples;
    if (its_pairs == pairs.size()) ++source.alone;
  };
  for (const int pair : pairs) add(diagnosis.false_alarms_by_pair[pair], 1);
  for (const auto& [body, count] : pairs_of_body) add(diagnosis.false_alarms_by_body[body], count);
}

void CountClearSamples(const Cell& cell, const JudgedUnit& unit, Diagnosis& diagnosis) {
  diagnosis.inside_margin = unit.alarms_inside_margin;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Outcome outcome = unit.OutcomeAt(i, kNominal);
    if (outcome != Outcome::kFalsePositive && outcome != Outcome::kTrueNegative) continue;
    ++diagnosis.clear;
    if (outcome == Outcome::kFalsePositive) {
      CountFalseAlarm(cell, unit, i, diagnosis);
    } else if (unit.OutcomeAt(i, kWorstCase) != Outcome::kTrueNegative) {
      ++diagnosis.deflected;
    }
  }
}

}  // namespace

Diagnosis Diagnoser::Diagnose(const JudgedUnit& unit) {
  Diagnosis diagnosis;
  const bool is_surveyed = unit.SurveyWeight() > 0;
  if (StandsForSpace(prepared_.campaign.samplers, unit.sampler)) {
    CountClearSamples(prepared_.campaign.cell, unit, diagnosis);
    if (is_surveyed) trial_.CountNewAlarms(unit, diagnosis);
  }
  if (is_surveyed) split_.Add(unit, diagnosis);
  trial_.CountRemovedMisses(unit, diagnosis);
  clues_.Add(unit, diagnosis);
  return diagnosis;
}

}  // namespace nearmiss
