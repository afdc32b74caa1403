#include "harness/judge/judge.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/stopwatch.h"
#include "base/supervision.h"
#include "harness/judge/diagnoser.h"
#include "model/geometry/chain_gap.h"
#include "samplers/closed_chain.h"

namespace nearmiss {

namespace {

constexpr std::size_t kFarSampleStride = 4;
// Metres. A checker in floats may take off this much less than δ, and mean all of it.
constexpr double kAllowanceRounding = 1e-6;

/// The least that an answer gives for the pair.
std::optional<double> ListedDistance(std::span<const CheckerAnswers::Aside> asides,
                                     const Pair& pair) {
  std::optional<double> least;
  for (const CheckerAnswers::Aside& aside : asides) {
    if (aside.a == pair.a && aside.b == pair.b && !std::isnan(aside.distance))
      least = std::min(least.value_or(kInfinity), aside.distance);
  }
  return least;
}

double MarginThatMends(const Miss& miss) {
  const std::optional<double> shortfall = miss.Shortfall();
  // Code that leaves a pair unflagged within the present margin may do so within any.
  const bool may_be_code = miss.cause == Cause::kChecker || miss.cause == Cause::kUnknown;
  return !shortfall || (*shortfall == 0 && may_be_code) ? kInfinity : miss.margin + *shortfall;
}

}  // namespace

Judge::Judge(const PreparedCell& prepared)
    : prepared_(prepared),
      cell_(prepared.campaign.cell),
      flexes_(HasDeflection(cell_)),
      oracle_(prepared.truth, prepared.campaign.oracle.distance_cap),
      model_oracle_(prepared.model, 0),
      verdict_oracle_(prepared.truth, 0),
      checker_(prepared.checker->Clone()),
      abilities_(checker_->abilities()),
      watched_(*checker_),
      probe_(prepared, oracle_, watched_) {}

Judge::~Judge() = default;

JudgedUnit Judge::JudgeUnit(const Sampler& sampler, int sampler_index, std::int64_t unit) {
  JudgedUnit judged = Sample(sampler, sampler_index, unit);
  CheckAlone(judged);
  return judged;
}

JudgedUnit Judge::JudgeOne(std::span<const double> q) {
  Begin(0);
  TakeAsGiven(q, {});
  unit_.notes = probe_.EndUnit();
  JudgedUnit judged = std::exchange(unit_, {});
  CheckAlone(judged);
  return judged;
}

JudgedUnit Judge::JudgeEarlierAnswers() {
  Begin(0);
  KeepWrongAnswers(true);
  unit_.notes = probe_.EndUnit();
  JudgedUnit judged = std::exchange(unit_, {});
  if (judged.size() > 0) CheckAlone(judged);
  return judged;
}

JudgedUnit Judge::Sample(const Sampler& sampler, int sampler_index, std::int64_t unit) {
  Begin(sampler_index);
  unit_.number = unit;
  unit_.is_sampled = sampler_index != kNone;
  const Stopwatch generating;
  ForgetEarlierAnswers();
  sampler.Generate(unit, *this);
  KeepWrongAnswers(false);
  unit_.notes = probe_.EndUnit();
  oracle_seconds_ += generating.Seconds();
  return std::exchange(unit_, {});
}

void Judge::Check(std::span<JudgedUnit> units, Need need) {
  const Stopwatch checking;
  AskChecker(units);
  for (JudgedUnit& unit : units) {
    if (!prepared_.campaign.checker.IsUsersOwn()) UncapDistances(unit);
    if (need == Need::kReport && unit.SurveyWeight() > 0) MeasureFarSamples(unit);
    if (abilities_.is_live) CheckSingly(unit);
    for (const auto& [i, earlier] : unit.earlier_answers) KeepWorse(unit, i, earlier);
  }
  checker_seconds_ += checking.Seconds();
  for (JudgedUnit& unit : units) {
    unit.margins_needed.assign(unit.size(), {});
    for (std::size_t i = 0; i < unit.size(); ++i) {
      for (const Envelope envelope : kEnvelopes) {
        const Reading& answer = unit.checker.at(i, envelope);
        if (!answer.failed && std::isnan(answer.distance)) unit.lacks_distances = true;
      }
    }
    for (std::size_t i = 0; i < unit.size(); ++i) {
      if (unit.checker.at(i, kNominal).failed) continue;
      if (need == Need::kReport && IsAlarmInsideMargin(unit, i)) ++unit.alarms_inside_margin;
      FindMisses(unit, i, need);
    }
    if (!unit.is_sampled || need != Need::kReport) continue;
    if (!diagnoser_) diagnoser_ = std::make_unique<Diagnoser>(prepared_);
    unit.diagnosis = std::make_shared<Diagnosis>(diagnoser_->Diagnose(unit));
  }
}

void Judge::CheckAlone(JudgedUnit& unit) {
  worst_distances_.clear();
  Check({&unit, 1});
}

void Judge::Begin(int sampler_index) {
  unit_ = {};
  unit_.sampler = sampler_index;
  unit_.joints = cell_.joints.size();
  oracle_.Forget();
}

PerEnvelope<bool> Judge::Take(std::span<const double> q, SampleTag tag) {
  if (ChainGap(cell_, q).IsClosed()) return TakeAsGiven(q, tag);
  std::vector<double> closed(q.begin(), q.end());
  if (CloseChain(cell_, closed)) return TakeAsGiven(closed, tag);
  NoteUnclosed();
  return {};
}

PerEnvelope<bool> Judge::TakeAsGiven(std::span<const double> q, SampleTag tag) {
  ThrowIfCancelled();
  const Truth& truth = oracle_.Judge(q);
  probe_.Observe(q, truth);
  unit_.q.insert(unit_.q.end(), q.begin(), q.end());
  unit_.tags.push_back(tag);
  unit_.oracle.push_back(truth.readings);
  unit_.hazards.insert(unit_.hazards.end(), truth.hazards.begin(), truth.hazards.end());
  unit_.hazards_end.push_back(unit_.hazards.size());
  return {truth.readings[kNominal].raised, truth.readings[kWorstCase].raised};
}

bool Judge::IsHazard(std::span<const double> q, Envelope envelope) {
  ThrowIfCancelled();
  return oracle_.IsHazard(q, envelope);
}

/// The hazardous pairs that one answer leaves without an alarm.
std::vector<std::pair<int, Envelope>> Judge::MissedIn(std::span<const double> q,
                                                      const CheckerAnswers& answers,
                                                      std::size_t row) {
  std::vector<std::pair<int, Envelope>> missed;
  const auto is_covered = [&](Envelope envelope) {
    return answers.at(row, envelope).raised && !abilities_.flags_pairs;
  };
  if (is_covered(kNominal) && is_covered(kWorstCase)) return missed;
  ThrowIfCancelled();
  for (const Hazard& hazard : verdict_oracle_.Judge(q).hazards) {
    for (const Envelope envelope : kEnvelopes) {
      if (hazard.In(envelope) && !is_covered(envelope) &&
          !answers.IsFlagged(row, envelope, hazard.pair))
        missed.emplace_back(hazard.pair, envelope);
    }
  }
  return missed;
}

/// Ties the search's wrong answers to its samples. Where it made none of one, a sample is added:
/// for every one, or else for each failure and for each pair that no sample shows to be missed.
void Judge::KeepWrongAnswers(bool every_one) {
  const std::vector<WatchedChecker::Exchange> exchanges = watched_.TakeExchanges();
  if (exchanges.empty()) return;
  std::map<std::vector<double>, std::size_t> samples;
  for (std::size_t i = 0; i < unit_.size(); ++i) {
    samples.emplace(std::vector(unit_.configurations()[i].begin(), unit_.configurations()[i].end()),
                    i);
  }
  std::set<std::pair<int, Envelope>> shown;
  const auto keep = [&](std::span<const double> q, const CheckerAnswers& answers, std::size_t row,
                        bool of_samples) {
    const auto sample = samples.find({q.begin(), q.end()});
    if ((sample != samples.end()) != of_samples || !ChainGap(cell_, q).IsClosed()) return;
    if (!answers.at(row, kNominal).failed) {
      const std::vector<std::pair<int, Envelope>> missed = MissedIn(q, answers, row);
      const std::size_t known = shown.size();
      shown.insert(missed.begin(), missed.end());
      if (missed.empty() || (!of_samples && !every_one && shown.size() == known)) return;
    }
    CheckerAnswers& earlier =
        unit_.earlier_answers.emplace(of_samples ? sample->second : unit_.size(), CheckerAnswers())
            ->second;
    earlier.Reset(1, cell_.pairs.size());
    for (const Envelope envelope : kEnvelopes) earlier.Copy(0, envelope, answers, row, envelope);
    if (!of_samples) Take(q, {});
  };
  for (const bool of_samples : {true, false}) {
    for (const auto& [values, answers] : exchanges) {
      const Configurations q{values, unit_.joints};
      for (std::size_t row = 0; row < q.size(); ++row) keep(q[row], answers, row, of_samples);
    }
  }
}

/// Of two answers about one sample, a failure counts, or else one that drops a hazard.
void Judge::KeepWorse(JudgedUnit& unit, std::size_t i, const CheckerAnswers& other) const {
  if (other.at(0, kNominal).failed) return unit.checker.Fail(i, other.failures().at(0));
  for (const Envelope envelope : kEnvelopes) {
    const auto is_dropped = [&](const Hazard& hazard) {
      return hazard.In(envelope) &&
             (abilities_.flags_pairs
                  ? unit.checker.IsFlagged(i, envelope, hazard.pair) &&
                        !other.IsFlagged(0, envelope, hazard.pair)
                  : unit.checker.at(i, envelope).raised && !other.at(0, envelope).raised);
    };
    if (std::ranges::any_of(unit.HazardsOf(i), is_dropped))
      unit.checker.Copy(i, envelope, other, 0, envelope);
  }
}

void Judge::AskChecker(std::span<JudgedUnit> units) {
  std::vector<double> q;
  for (const JudgedUnit& unit : units) q.insert(q.end(), unit.q.begin(), unit.q.end());
  checker_->Check({q, cell_.joints.size()}, prepared_.checker_cap, scratch_);
  if (!abilities_.is_live) units.front().latencies = scratch_.latencies;
  std::size_t row = 0;
  for (JudgedUnit& unit : units) {
    unit.checker.Reset(unit.size(), cell_.pairs.size());
    for (std::size_t i = 0; i < unit.size(); ++i, ++row) {
      for (const Envelope envelope : kEnvelopes)
        unit.checker.Copy(i, envelope, scratch_, row, envelope);
    }
  }
}

/// Where the truth is near, a capped answer would hide how far off the checker is.
void Judge::UncapDistances(JudgedUnit& unit) {
  const auto needs_it = [&](std::size_t i, Envelope envelope) {
    const Reading& answer = unit.checker.at(i, envelope);
    return unit.oracle[i][envelope].pair != kNone && answer.pair == kNone && !answer.failed;
  };
  std::vector<std::size_t> samples;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (needs_it(i, kNominal) || needs_it(i, kWorstCase)) samples.push_back(i);
  }
  checker_->Check({unit.ValuesOf(samples), unit.joints}, kInfinity, scratch_);
  for (const auto& [row, how] : scratch_.failures()) unit.checker.Fail(samples[row], how);
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (const Envelope envelope : kEnvelopes) {
      if (!needs_it(samples[row], envelope)) continue;
      Reading& reading = unit.checker.at(samples[row], envelope);
      reading.distance = scratch_.at(row, envelope).distance;
      reading.pair = scratch_.at(row, envelope).pair;
    }
  }
}

/// So that the margin curves can go on beyond the cap. A user's checker is given none.
void Judge::MeasureFarSamples(JudgedUnit& unit) {
  const auto is_far = [&](std::size_t i, Envelope envelope) {
    return !unit.oracle[i][envelope].raised &&
           IsBeyondCap(unit.checker.at(i, envelope), prepared_.checker_cap);
  };
  std::vector<std::size_t> samples;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    if (is_far(i, kNominal)) samples.push_back(i);
  }
  const bool is_capped = !prepared_.campaign.checker.IsUsersOwn();
  if (is_capped) {
    std::erase_if(
        samples, [n = std::size_t{0}](std::size_t) mutable { return n++ % kFarSampleStride != 0; });
    checker_->Check({unit.ValuesOf(samples), unit.joints}, kInfinity, scratch_);
    for (const auto& [row, how] : scratch_.failures()) unit.checker.Fail(samples[row], how);
  }
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (const Envelope envelope : kEnvelopes) {
      if (!is_far(samples[row], envelope)) continue;
      unit.far_distances[envelope].push_back(
          (is_capped ? scratch_.at(row, envelope) : unit.checker.at(samples[row], envelope))
              .distance);
    }
  }
}

/// A controller asks about one configuration at a time, so that is what is timed.
void Judge::CheckSingly(JudgedUnit& unit) {
  // A short run still gets enough calls for a percentile.
  const bool takes_all = unit.sampler == 0 && unit.number == 0;
  const auto stride =
      static_cast<std::size_t>(takes_all ? 1 : prepared_.campaign.checker.time_every);
  for (std::size_t i = 0; i < unit.size(); i += stride) {
    if (unit.checker.at(i, kNominal).failed) continue;
    const Stopwatch call;
    checker_->Check({unit.configurations()[i], unit.joints}, prepared_.checker_cap, scratch_);
    const double seconds = call.Seconds();
    KeepWorse(unit, i, scratch_);
    if (scratch_.at(0, kNominal).failed) continue;
    const double latency = scratch_.latencies.empty() ? seconds : scratch_.latencies.front();
    if (!std::isnan(latency)) unit.latencies.push_back(latency);
  }
}

void Judge::FindMisses(JudgedUnit& unit, std::size_t i, Need need) {
  for (const Envelope envelope : kEnvelopes) {
    // Without deflection the worst case would repeat the nominal findings.
    const bool is_repeat = envelope == kWorstCase && !flexes_;
    double& needed = unit.margins_needed[i][envelope];
    if (is_repeat) needed = unit.margins_needed[i][kNominal];
    for (const Hazard& hazard : unit.HazardsOf(i)) {
      if (!hazard.In(envelope)) continue;
      if (unit.checker.at(i, envelope).raised && !abilities_.flags_pairs) {
        unit.checker.Flag(i, envelope, hazard.pair);  // The alarm may be for any pair.
        continue;
      }
      if (is_repeat || need == Need::kCounts) continue;
      if (unit.checker.IsFlagged(i, envelope, hazard.pair)) {
        if (need == Need::kReport)
          needed = std::max(needed, MarginOfFlagged(unit, i, envelope, hazard.pair));
        continue;
      }
      const Miss miss = ExplainMiss(unit, i, envelope, hazard);
      if (std::isnan(miss.checker_distance) && abilities_.flags_pairs &&
          !prepared_.campaign.checker.IsUsersOwn()) {
        std::erase_if(unit.misses, [&](const Miss& other) { return other.sample == i; });
        return unit.checker.Fail(i, "gave no distance for one of the pairs");
      }
      if (abilities_.flags_pairs) needed = std::max(needed, MarginThatMends(miss));
      unit.misses.push_back(miss);
    }
  }
}

Miss Judge::ExplainMiss(const JudgedUnit& unit, std::size_t i, Envelope envelope,
                        const Hazard& hazard) {
  const CheckerSettings& settings = prepared_.campaign.checker;
  const Pair& pair = cell_.pairs[hazard.pair];
  const Stopwatch explaining;
  const std::optional<double> listed = ListedDistance(unit.checker.AsidesOf(i, envelope), pair);
  // A checker that measures a pair does not skip it, whatever the campaign says.
  const Cause cause = pair.excluded && !listed
                          ? Cause::kExclusion
                          : CauseOf(unit.configurations()[i], hazard, envelope);
  Miss miss{i, envelope, hazard.pair, cause, 0, pair.margin};
  miss.is_renamed =
      !hazard.nominal && (cause == Cause::kUnknown ||
                          (cause == Cause::kModel && prepared_.model_pairs[hazard.pair] != kNone));
  oracle_seconds_ += explaining.Seconds();

  const PerEnvelope<double> asked =
      listed ? PerEnvelope<double>{*listed, *listed} : AskDistance(unit, miss);
  miss.checker_distance = asked[envelope];
  const Reading& answer = unit.checker.at(i, envelope);
  if (std::isnan(miss.checker_distance) && (settings.IsUsersOwn() || !abilities_.flags_pairs)) {
    // A distance without names is compared with the checker's margin. One of another pair says
    // nothing of this one.
    const bool is_bare = !answer.raised && answer.pair == kNone;
    if (is_bare || answer.pair == hazard.pair) miss.checker_distance = answer.distance;
    if (is_bare) miss.margin = settings.margin;
  }

  if (envelope == kNominal || !settings.envelope) return miss;
  const Reading& nominal = unit.checker.at(i, kNominal);
  double allowance = asked[kNominal] - asked[kWorstCase];
  if (listed || std::isnan(allowance))
    allowance = nominal.pair == answer.pair ? nominal.distance - answer.distance : kInfinity;
  miss.short_allowance = allowance < hazard.deflection - kAllowanceRounding &&
                         miss.checker_distance + allowance - hazard.deflection <= miss.margin;
  if (miss.short_allowance && miss.is_renamed && cause == Cause::kUnknown) {
    miss.cause = Cause::kDeflection;
    miss.is_renamed = false;
  }
  return miss;
}

/// Without margin curves, only the distance of a finding's witness is kept. That has the greatest
/// shortfall, or for an exclusion is unmasked if any miss is. A milder miss may get just a bound.
PerEnvelope<double> Judge::AskDistance(const JudgedUnit& unit, const Miss& miss) {
  const Stopwatch checking;
  double& worst =
      worst_distances_
          .try_emplace({miss.envelope, miss.pair, miss.cause, miss.is_renamed}, -kInfinity)
          .first->second;
  const bool is_skipped = miss.cause == Cause::kExclusion;
  const bool is_best_witness = is_skipped && !unit.checker.at(miss.sample, miss.envelope).raised;
  const PerEnvelope<double> distances =
      checker_->PairDistanceAbove(unit.configurations()[miss.sample], miss.pair,
                                  unit.lacks_distances && !is_best_witness ? worst : -kInfinity);
  if (is_best_witness) worst = kInfinity;
  if (!is_skipped && distances[miss.envelope] > miss.margin)
    worst = std::max(worst, distances[miss.envelope]);
  checker_seconds_ += checking.Seconds();
  return distances;
}

/// The least margin at which a flagged pair still would be, or the present one if that is not
/// known. Below 0 it is only a bound.
double Judge::MarginOfFlagged(const JudgedUnit& unit, std::size_t i, Envelope envelope, int pair) {
  const Reading& answer = unit.checker.at(i, envelope);
  const double margin = cell_.pairs[pair].margin;
  if (answer.pair == pair) return std::fmin(answer.distance, margin);
  if (margin <= 0 || prepared_.campaign.checker.IsUsersOwn()) return margin;
  return std::fmin(checker_->PairDistanceAbove(unit.configurations()[i], pair, 0)[envelope],
                   margin);
}

Cause Judge::CauseOf(std::span<const double> q, const Hazard& hazard, Envelope envelope) {
  const Pair& pair = cell_.pairs[hazard.pair];
  const CheckerSettings& settings = prepared_.campaign.checker;
  const bool has_our_shapes = cell_.bodies[pair.a].fitted || cell_.bodies[pair.b].fitted;
  if (settings.IsUsersOwn() && (!abilities_.uses_model || has_our_shapes)) {
    return hazard.nominal || settings.envelope ? Cause::kUnknown : Cause::kDeflection;
  }
  const int model_pair = prepared_.model_pairs[hazard.pair];
  if (model_pair == kNone) return Cause::kModel;
  const double allowance = envelope == kWorstCase && settings.envelope ? hazard.deflection : 0;
  if (model_oracle_.IsWithin(q, model_pair, pair.margin + settings.skin + allowance))
    return Cause::kChecker;
  // The deflection is at fault only if the checker does not allow for it, and needs to.
  return hazard.nominal || settings.envelope ||
                 oracle_.IsWithin(q, hazard.pair, pair.margin + settings.skin)
             ? Cause::kModel
             : Cause::kDeflection;
}

bool Judge::IsAlarmInsideMargin(const JudgedUnit& unit, std::size_t i) {
  if (unit.OutcomeAt(i, kNominal) != Outcome::kFalsePositive) return false;
  bool is_inside = false;
  unit.checker.ForEachFlagged(i, kNominal, [&](int index) {
    const Pair& pair = cell_.pairs[index];
    if (is_inside || pair.margin <= pair.clearance ||
        pair.margin < unit.oracle[i][kNominal].distance)
      return;
    is_inside = oracle_.IsWithin(unit.configurations()[i], index, pair.margin);
  });
  return is_inside;
}

}  // namespace nearmiss
