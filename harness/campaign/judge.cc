#include "harness/campaign/judge.h"

#include <utility>

#include "harness/campaign/stopwatch.h"

namespace nearmiss {

Judge::Judge(const Rig& rig)
    : rig_(rig),
      cell_(rig.campaign.cell),
      flexes_(HasDeflection(cell_)),
      oracle_(rig.truth, rig.campaign.oracle.distance_cap),
      model_oracle_(rig.model, 0),
      checker_(rig.checker->Clone()),
      probe_(rig, oracle_, *checker_) {}

JudgedUnit Judge::JudgeUnit(const Sampler& sampler, int sampler_index, std::int64_t unit) {
  Begin(sampler_index);
  const Stopwatch generating;
  sampler.Generate(unit, *this);
  unit_.notes = probe_.EndUnit();
  oracle_seconds_ += generating.Seconds();
  CheckAndCompare();
  // A short run still gets enough calls for a percentile.
  TimeSingleCalls(sampler_index == 0 && unit == 0);
  return std::exchange(unit_, {});
}

JudgedUnit Judge::JudgeOne(std::span<const double> q) {
  Begin(0);
  Take(q, {});
  unit_.notes = probe_.EndUnit();
  CheckAndCompare();
  return std::exchange(unit_, {});
}

void Judge::Begin(int sampler_index) {
  unit_ = {};
  unit_.sampler = sampler_index;
  unit_.joints = cell_.joints.size();
  oracle_.Forget();
}

PerEnvelope<bool> Judge::Take(std::span<const double> q, SampleTag tag) {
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
  return oracle_.IsHazard(q, envelope);
}

void Judge::CheckAndCompare() {
  const Stopwatch checking;
  checker_->Check(unit_.configurations(), rig_.checker_cap, unit_.checker);
  UncapDistances();
  checker_seconds_ += checking.Seconds();
  for (std::size_t i = 0; i < unit_.size(); ++i) {
    FindMisses(i);
    if (IsAlarmInsideMargin(i)) ++unit_.alarms_inside_margin;
  }
}

/// Where the truth is near, a capped answer would hide how far off the checker is.
void Judge::UncapDistances() {
  const auto needs_it = [&](std::size_t i, Envelope envelope) {
    return unit_.oracle[i][envelope].pair != kNone && unit_.checker.at(i, envelope).pair == kNone;
  };
  std::vector<std::size_t> samples;
  std::vector<double> q;
  for (std::size_t i = 0; i < unit_.size(); ++i) {
    if (!needs_it(i, kNominal) && !needs_it(i, kWorstCase)) continue;
    samples.push_back(i);
    const std::span<const double> values = unit_.configurations()[i];
    q.insert(q.end(), values.begin(), values.end());
  }
  checker_->Check({q, unit_.joints}, kInfinity, scratch_);
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (const Envelope envelope : kEnvelopes) {
      if (!needs_it(samples[row], envelope)) continue;
      Reading& reading = unit_.checker.at(samples[row], envelope);
      reading.distance = scratch_.at(row, envelope).distance;
      reading.pair = scratch_.at(row, envelope).pair;
    }
  }
}

void Judge::TimeSingleCalls(bool all) {
  const auto stride = static_cast<std::size_t>(all ? 1 : rig_.campaign.checker.time_every);
  for (std::size_t i = 0; i < unit_.size(); i += stride) {
    const Stopwatch call;
    checker_->Check({unit_.configurations()[i], unit_.joints}, rig_.checker_cap, scratch_);
    checker_seconds_ += unit_.latencies.emplace_back(call.Seconds());
  }
}

void Judge::FindMisses(std::size_t i) {
  for (const Envelope envelope : kEnvelopes) {
    // Without deflection the worst case is the nominal one, and would repeat its findings.
    if (envelope == kWorstCase && !flexes_) continue;
    for (const Hazard& hazard : unit_.HazardsOf(i)) {
      if (!hazard.In(envelope) || unit_.checker.IsFlagged(i, envelope, hazard.pair)) continue;
      const Stopwatch checking;
      const double distance =
          checker_->PairDistance(unit_.configurations()[i], hazard.pair)[envelope];
      checker_seconds_ += checking.Seconds();
      const Stopwatch explaining;
      unit_.misses.push_back({i, envelope, hazard.pair, CauseOf(i, hazard, envelope), distance});
      oracle_seconds_ += explaining.Seconds();
    }
  }
}

Cause Judge::CauseOf(std::size_t i, const Hazard& hazard, Envelope envelope) {
  const Pair& pair = cell_.pairs[hazard.pair];
  if (pair.excluded) return Cause::kExclusion;
  const int model_pair = rig_.model_pairs[hazard.pair];
  if (model_pair == kNone) return Cause::kModel;
  const CheckerSettings& settings = rig_.campaign.checker;
  const double allowance = envelope == kWorstCase && settings.envelope ? hazard.deflection : 0;
  if (model_oracle_.IsWithin(unit_.configurations()[i], model_pair,
                             pair.margin + settings.skin + allowance)) {
    return Cause::kChecker;
  }
  return hazard.nominal ? Cause::kModel : Cause::kDeflection;
}

bool Judge::IsAlarmInsideMargin(std::size_t i) {
  if (unit_.OutcomeAt(i, kNominal) != Outcome::kFalsePositive) return false;
  bool is_inside = false;
  unit_.checker.ForEachFlagged(i, kNominal, [&](int index) {
    const Pair& pair = cell_.pairs[index];
    if (is_inside || pair.margin <= pair.clearance ||
        pair.margin < unit_.oracle[i][kNominal].distance)
      return;
    is_inside = oracle_.IsWithin(unit_.configurations()[i], index, pair.margin);
  });
  return is_inside;
}

}  // namespace nearmiss
