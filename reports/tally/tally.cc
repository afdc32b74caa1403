#include "reports/tally/tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/figures.h"
#include "base/transformed.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

constexpr std::int64_t kPicometres = 1'000'000'000'000;

std::set<std::string> WaivedIds(const AcceptanceSettings& acceptance) {
  std::set<std::string> ids;
  for (const Waiver& waiver : acceptance.waivers) ids.insert(waiver.finding);
  return ids;
}

/// What the pairs of one class, or all pairs, did in one sample.
struct Events {
  bool hazard = false;
  bool alarm = false;
  bool miss = false;

  void AddTo(Counts& counts) const {
    counts.Add(OutcomeOf(hazard, alarm));
    if (alarm && miss) ++counts.masked_misses;
  }
};

void CountStrayAlarms(const JudgedUnit& unit, Statistics& statistics) {
  for (std::size_t i = 0; i < unit.size(); ++i) {
    std::set<std::array<int, 2>> named;
    for (const CheckerAnswers::Aside& aside : unit.checker.AsidesOf(i, kNominal)) {
      if (aside.is_alarm) named.insert({aside.a, aside.b});
    }
    for (const std::array<int, 2>& bodies : named) ++statistics.stray_alarms[bodies];
  }
}

/// A user's checker has its own list of pairs, which need not be the campaign's.
void WarnOfOtherPairs(PartRecord& record) {
  const auto label = [&](const std::array<int, 2>& bodies, std::int64_t samples) {
    return fmt::format("{} and {} in {}", record.cell.bodies[bodies[0]].name,
                       record.cell.bodies[bodies[1]].name, CountOf(samples, "sample"));
  };
  const auto strays = Transformed(record.statistics.stray_alarms, [&](const auto& stray) {
    return label(stray.first, stray.second);
  });
  if (!strays.empty()) {
    record.warnings.push_back(
        fmt::format("the checker alarms on bodies that are allowed to touch, or rigidly joined: {}",
                    fmt::join(strays, "; ")));
  }
  std::vector<std::string> unskipped;
  for (std::size_t i = 0; i < record.cell.pairs.size(); ++i) {
    const Counts& counts = record.statistics.pairs[i].counts[kNominal];
    const std::int64_t flagged = counts.true_positives + counts.false_positives;
    if (record.counts_masked && record.cell.pairs[i].excluded && flagged > 0)
      unskipped.push_back(label(record.cell.pairs[i].bodies, flagged));
  }
  if (!unskipped.empty()) {
    record.warnings.push_back(fmt::format(
        "the checker flags pairs that the campaign excludes, so it does not skip them, and their "
        "misses have another cause than the exclusion: {}",
        fmt::join(unskipped, "; ")));
  }
}

}  // namespace

Tally::Tally(PartRecord& record, const AcceptanceSettings& acceptance, double checker_cap)
    : record_(record),
      statistics_(record.statistics),
      findings_(record.cell, statistics_.samplers.size(), WaivedIds(acceptance)),
      dominance_(record.cell.pairs.size()),
      distributions_(record.cell.joints, record.distance_cap, checker_cap),
      margins_(checker_cap),
      deflections_(record.cell.pairs.size()) {
  statistics_.pairs.resize(record.cell.pairs.size());
}

void Tally::Add(const JudgedUnit& unit) {
  findings_.Add(unit, record_.Samples());
  distributions_.Add(unit);
  margins_.Add(unit);
  if (unit.diagnosis) diagnosis_ += *unit.diagnosis;
  CountStrayAlarms(unit, statistics_);
  SamplerRecord& sampler = statistics_.samplers[unit.sampler];
  const bool is_random = TraitsOfSampler(sampler.kind).is_uniform;
  if (is_random) {
    dominance_.Add(unit);
    statistics_.alarms_inside_margin += unit.alarms_inside_margin;
  }
  ++sampler.units_done;
  sampler.boundary_samples += std::ranges::count(unit.tags, true, &SampleTag::at_boundary);
  for (const Envelope envelope : kEnvelopes) {
    Counts counts;
    for (std::size_t i = 0; i < unit.size(); ++i) AddSample(unit, i, envelope, counts);
    sampler.counts[envelope] += counts;
    statistics_.counts[envelope] += counts;
    if (is_random) statistics_.random_counts[envelope] += counts;
  }
}

void Tally::AddSample(const JudgedUnit& unit, std::size_t i, Envelope envelope, Counts& counts) {
  if (unit.checker.at(i, envelope).failed) return counts.Add(Outcome::kCheckerFailed);
  Events all{unit.oracle[i][envelope].raised, unit.checker.at(i, envelope).raised};
  std::array<Events, kPairClasses.size()> by_class{};
  unit.checker.ForEachFlagged(i, envelope, [&](int pair) {
    by_class[record_.cell.pairs[pair].pair_class].alarm = true;
    ++statistics_.pairs[pair].counts[envelope].false_positives;  // Unless it is a hazard, below.
  });
  for (const Hazard& hazard : unit.HazardsOf(i)) {
    if (!hazard.In(envelope)) continue;
    if (envelope == kWorstCase) AddDeflection(hazard);
    Events& events = by_class[record_.cell.pairs[hazard.pair].pair_class];
    Counts& pair = statistics_.pairs[hazard.pair].counts[envelope];
    events.hazard = true;
    if (unit.checker.IsFlagged(i, envelope, hazard.pair)) {
      --pair.false_positives;
      ++pair.true_positives;
    } else {
      all.miss = events.miss = true;
      ++pair.false_negatives;
      if (all.alarm) ++pair.masked_misses;
    }
  }
  all.AddTo(counts);
  for (std::size_t c = 0; c < by_class.size(); ++c)
    by_class[c].AddTo(statistics_.classes[c][envelope]);
}

void Tally::AddDeflection(const Hazard& hazard) {
  PairStatistics& pair = statistics_.pairs[hazard.pair];
  const std::int64_t before = pair.counts[kWorstCase].Hazards();
  pair.least_deflection =
      before == 0 ? hazard.deflection : std::min(pair.least_deflection, hazard.deflection);
  pair.most_deflection = std::max(pair.most_deflection, hazard.deflection);
  AddTo(deflections_[hazard.pair],
        {0, std::llround(std::min(hazard.deflection, kLargestLength) * kPicometres)});
}

void Tally::AddTo(ExactSum& sum, const ExactSum& more) {
  sum[1] += more[1];
  sum[0] += more[0] + sum[1] / kPicometres;
  sum[1] %= kPicometres;
}

void Tally::Finish() {
  const std::int64_t answered = record_.Samples() - statistics_.counts[kNominal].failures;
  for (std::size_t i = 0; i < statistics_.pairs.size(); ++i) {
    PairStatistics& pair = statistics_.pairs[i];
    for (Counts& counts : pair.counts) counts.true_negatives = answered - counts.Samples();
    if (const std::int64_t hazards = pair.counts[kWorstCase].Hazards(); hazards > 0) {
      const double sum = static_cast<double>(deflections_[i][0]) +
                         static_cast<double>(deflections_[i][1]) / kPicometres;
      pair.mean_deflection = std::clamp(sum / static_cast<double>(hazards), pair.least_deflection,
                                        pair.most_deflection);
    }
  }
  dominance_.Finish(statistics_);
  distributions_.Finish(statistics_);
  margins_.Finish(record_.counts_masked, statistics_);
  record_.diagnosis = std::make_shared<Diagnosis>(diagnosis_);
  record_.findings = findings_.Findings();
  WarnOfOtherPairs(record_);
}

}  // namespace nearmiss
