#include "reports/compare/shared_samples.h"

#include <algorithm>
#include <span>

namespace nearmiss {
namespace {

constexpr std::size_t kRowsAtOnce = 16'384;

/// A place among one sampler's rows.
class Cursor {
 public:
  Cursor(const LogReader& log, std::size_t sampler) : log_(log) {
    const std::vector<SamplerRecord>& samplers = log.record().statistics.samplers;
    for (std::size_t i = 0; i < sampler; ++i) row_ += samplers[i].counts[kNominal].Samples();
    end_ = row_ + samplers[sampler].counts[kNominal].Samples();
    Load();
  }

  [[nodiscard]] bool done() const { return row_ == end_; }
  [[nodiscard]] std::size_t row() const { return row_; }
  [[nodiscard]] bool at_boundary() const { return rows_.boundary.at(at_) != 0; }
  [[nodiscard]] Outcome outcome(Envelope envelope) const { return rows_.outcome[envelope].at(at_); }
  [[nodiscard]] bool masked(Envelope envelope) const {
    return rows_.masked_miss[envelope].at(at_) != 0;
  }
  [[nodiscard]] std::span<const double> q() const {
    const std::size_t joints = log_.record().joints.size();
    return {&rows_.q.at(at_ * joints), joints};
  }

  void Advance() {
    ++row_;
    if (++at_ == rows_.size()) Load();
  }

 private:
  void Load() {
    rows_ = log_.ReadSamples(row_, std::min(kRowsAtOnce, end_ - row_));
    at_ = 0;
  }

  const LogReader& log_;
  std::size_t row_ = 0;
  std::size_t end_ = 0;
  SampleRows rows_;
  std::size_t at_ = 0;
};

void CountFlips(const Cursor& before, const Cursor& after, Envelope envelope, Flips& flips) {
  const Outcome was = before.outcome(envelope);
  const Outcome is = after.outcome(envelope);
  const auto is_hazard = [](Outcome o) {
    return o == Outcome::kTruePositive || o == Outcome::kFalseNegative;
  };
  const auto count = [&](Outcome outcome, std::int64_t& gained, std::int64_t& lost) {
    if (is == outcome && was != outcome) ++gained;
    if (was == outcome && is != outcome) ++lost;
  };
  count(Outcome::kFalseNegative, flips.new_misses, flips.mended_misses);
  count(Outcome::kFalsePositive, flips.new_false_alarms, flips.mended_false_alarms);
  if (is_hazard(was) != is_hazard(is)) ++flips.changed_truths;
  if (after.masked(envelope) && !before.masked(envelope) && was != Outcome::kFalseNegative)
    ++flips.new_masked_misses;
  if (!flips.first_new_miss && flips.new_misses + flips.new_masked_misses > 0) {
    flips.first_new_miss = static_cast<std::int64_t>(after.row());
  }
}

struct Overlap {
  bool covers_baseline;
  bool covers_candidate;
};

Overlap Walk(Cursor before, Cursor after, SharedSamples& shared) {
  Overlap overlap{true, true};
  while (!before.done() && !after.done()) {
    if (std::ranges::equal(before.q(), after.q())) {
      ++shared.count;
      for (const Envelope envelope : kEnvelopes)
        CountFlips(before, after, envelope, shared.flips[envelope]);
      before.Advance();
      after.Advance();
    } else if (before.at_boundary()) {  // Boundaries move with the truth; the steps do not.
      before.Advance();
      overlap.covers_baseline = false;
    } else if (after.at_boundary()) {
      after.Advance();
      overlap.covers_candidate = false;
    } else {
      break;
    }
  }
  return {overlap.covers_baseline && before.done(), overlap.covers_candidate && after.done()};
}

/// The baseline's sampler that is the same in number among those of its kind, or -1.
int Counterpart(const std::vector<SamplerRecord>& baseline,
                const std::vector<SamplerRecord>& candidate, std::size_t index) {
  const std::string& kind = candidate[index].kind;
  auto earlier = std::ranges::count(std::span(candidate).first(index), kind, &SamplerRecord::kind);
  for (int i = 0; i < std::ssize(baseline); ++i) {
    if (baseline[i].kind == kind && earlier-- == 0) return i;
  }
  return -1;
}

}  // namespace

SharedSamples FindSharedSamples(const LogReader& baseline, const LogReader& candidate) {
  const std::vector<SamplerRecord>& samplers = candidate.record().statistics.samplers;
  SharedSamples shared;
  shared.twins.assign(samplers.size(), -1);
  if (!std::ranges::equal(baseline.record().joints, candidate.record().joints, {},
                          &JointRecord::name, &JointRecord::name)) {
    return shared;
  }
  shared.covers_candidate = true;
  for (std::size_t index = 0; index < samplers.size(); ++index) {
    const int other = Counterpart(baseline.record().statistics.samplers, samplers, index);
    const Overlap overlap =
        other < 0 ? Overlap{false, false}
                  : Walk({baseline, static_cast<std::size_t>(other)}, {candidate, index}, shared);
    if (overlap.covers_baseline && overlap.covers_candidate) shared.twins[index] = other;
    shared.covers_candidate = shared.covers_candidate && overlap.covers_candidate;
  }
  return shared;
}

}  // namespace nearmiss
