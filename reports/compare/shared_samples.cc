#include "reports/compare/shared_samples.h"

#include <algorithm>
#include <span>

#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

constexpr std::size_t kRowsAtOnce = 16'384;

/// One sample, in one envelope.
struct Judgement {
  Outcome outcome;
  bool masked;
  /// For a miss in which the checker's nearest pair is the oracle's: that pair, and its shortfall.
  int pair = -1;
  double shortfall = 0;
};

struct ListRow {
  std::size_t row;
  PerEnvelope<Judgement> judgements;
};

/// A place among one sampler's rows.
class Cursor {
 public:
  Cursor(const PartReader& log, std::size_t sampler) : log_(log) {
    const std::vector<SamplerRecord>& samplers = log.record().statistics.samplers;
    for (std::size_t i = 0; i < sampler; ++i) row_ += samplers[i].counts[kNominal].Samples();
    end_ = row_ + samplers[sampler].counts[kNominal].Samples();
    Load();
  }

  [[nodiscard]] bool done() const { return row_ == end_; }
  [[nodiscard]] std::size_t row() const { return row_; }
  [[nodiscard]] bool at_boundary() const { return rows_.boundary.at(at_) != 0; }
  [[nodiscard]] PerEnvelope<Judgement> judgements() const {
    return {Read(kNominal), Read(kWorstCase)};
  }
  [[nodiscard]] std::span<const double> q() const {
    const std::size_t joints = log_.record().cell.joints.size();
    return {&rows_.q.at(at_ * joints), joints};
  }

  void Advance() {
    ++row_;
    if (++at_ == rows_.size()) Load();
  }

 private:
  [[nodiscard]] Judgement Read(Envelope envelope) const {
    Judgement judgement{rows_.outcome[envelope].at(at_), rows_.masked_miss[envelope][at_] != 0};
    const int pair = rows_.checker_pair[envelope][at_];
    if (judgement.outcome == Outcome::kFalseNegative && pair >= 0 &&
        pair == rows_.oracle_pair[envelope][at_]) {
      judgement.pair = pair;
      judgement.shortfall =
          rows_.checker_distance[envelope][at_] - log_.record().cell.pairs.at(pair).margin;
    }
    return judgement;
  }

  void Load() {
    rows_ = log_.ReadSamples(row_, std::min(kRowsAtOnce, end_ - row_));
    at_ = 0;
  }

  const PartReader& log_;
  std::size_t row_ = 0;
  std::size_t end_ = 0;
  SampleRows rows_;
  std::size_t at_ = 0;
};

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

std::string_view Bytes(std::span<const double> q) {
  return {reinterpret_cast<const char*>(q.data()), q.size_bytes()};
}

class Matcher {
 public:
  Matcher(const PartReader& baseline, const PartReader& candidate)
      : baseline_(baseline), candidate_(candidate) {}

  SharedSamples Run() {
    const std::vector<SamplerRecord>& samplers = candidate_.record().statistics.samplers;
    shared_.baseline_samplers.assign(samplers.size(), -1);
    if (!std::ranges::equal(baseline_.record().cell.joints, candidate_.record().cell.joints, {},
                            &JointRecord::name, &JointRecord::name)) {
      return shared_;
    }
    if (!baseline_.record().keeps_all || !candidate_.record().keeps_all) {
      MatchWithoutRows();
      return shared_;
    }
    for (std::size_t index = 0; index < samplers.size(); ++index) {
      const bool is_list = TraitsOfSampler(samplers[index].kind).is_list;
      const int other = Counterpart(baseline_.record().statistics.samplers, samplers, index);
      if (other >= 0 &&
          Walk({baseline_, static_cast<std::size_t>(other)}, {candidate_, index}, !is_list))
        shared_.baseline_samplers[index] = other;
      if (!is_list) continue;
      for (Cursor cursor(candidate_, index); !cursor.done(); cursor.Advance()) {
        list_rows_.emplace(Bytes(cursor.q()), ListRow{cursor.row(), cursor.judgements()});
      }
    }
    SearchBaseline();
    return shared_;
  }

 private:
  /// Uniform samples depend on nothing but the seed, the sampler's place and the limits.
  void MatchWithoutRows() {
    const PartRecord& before = baseline_.record();
    const PartRecord& after = candidate_.record();
    const auto limits = [](const JointRecord& joint) {
      return std::pair(joint.lower, joint.upper);
    };
    if (before.provenance.seed != after.provenance.seed ||
        !std::ranges::equal(before.cell.joints, after.cell.joints, {}, limits, limits)) {
      return;
    }
    const auto common =
        std::min(std::ssize(before.statistics.samplers), std::ssize(after.statistics.samplers));
    for (int i = 0; i < common; ++i) {
      const SamplerRecord& was = before.statistics.samplers[i];
      const SamplerRecord& is = after.statistics.samplers[i];
      if (was.kind == is.kind && TraitsOfSampler(is.kind).is_uniform &&
          was.counts[kNominal].Samples() == was.planned && is.planned <= was.planned) {
        shared_.baseline_samplers[i] = i;
      }
    }
  }

  /// Returns whether the two drew the very same samples.
  bool Walk(Cursor before, Cursor after, bool counts_flips) {
    bool skipped = false;
    while (!before.done() && !after.done()) {
      if (std::ranges::equal(before.q(), after.q())) {
        if (counts_flips) Count(before.judgements(), after.judgements(), after.row());
        before.Advance();
        after.Advance();
      } else if (before.at_boundary() || after.at_boundary()) {
        (before.at_boundary() ? before : after)
            .Advance();  // Boundaries move with the truth; the steps do not.
        skipped = true;
      } else {
        break;
      }
    }
    return !skipped && before.done() && after.done();
  }

  void SearchBaseline() {
    std::unordered_multimap<std::string_view, std::string> witnesses;
    for (const Finding& finding : candidate_.record().findings)
      witnesses.emplace(Bytes(finding.q), finding.id);
    for (std::size_t sampler = 0; sampler < baseline_.record().statistics.samplers.size();
         ++sampler) {
      for (Cursor cursor(baseline_, sampler); !cursor.done(); cursor.Advance()) {
        const std::string_view q = Bytes(cursor.q());
        for (auto [found, end] = witnesses.equal_range(q); found != end; ++found)
          shared_.witnesses.insert(found->second);
        if (list_rows_.empty()) continue;
        const auto [first, end] = list_rows_.equal_range(std::string(q));
        for (auto found = first; found != end; ++found)
          Count(cursor.judgements(), found->second.judgements, found->second.row);
        list_rows_.erase(first, end);
      }
    }
  }

  void Count(const PerEnvelope<Judgement>& before, const PerEnvelope<Judgement>& after,
             std::size_t row) {
    ++shared_.count;
    for (const Envelope envelope : kEnvelopes) {
      Flips& flips = shared_.flips[envelope];
      CountFlips(before[envelope], after[envelope], flips);
      if (!flips.first_new_miss &&
          flips.new_misses + flips.new_masked_misses + flips.deeper_misses > 0) {
        flips.first_new_miss = static_cast<std::int64_t>(row);
      }
    }
  }

  void CountFlips(const Judgement& was, const Judgement& is, Flips& flips) const {
    using enum Outcome;
    const auto is_hazard = [](const Judgement& j) {
      return j.outcome == kTruePositive || j.outcome == kFalseNegative;
    };
    if (was.outcome == kCheckerFailed || is.outcome == kCheckerFailed) return;
    if (is_hazard(was) != is_hazard(is)) ++(is_hazard(is) ? flips.new_hazards : flips.lost_hazards);
    if (is.outcome == kFalseNegative && was.outcome != kFalseNegative) ++flips.new_misses;
    if (was.outcome == kFalseNegative && is.outcome == kTruePositive) ++flips.mended_misses;
    if (is.outcome == kFalsePositive && was.outcome != kFalsePositive) ++flips.new_false_alarms;
    if (was.outcome == kFalsePositive && is.outcome == kTrueNegative) ++flips.mended_false_alarms;
    if (is.masked && !was.masked && was.outcome != kFalseNegative) ++flips.new_masked_misses;
    if (was.pair >= 0 && is.pair >= 0 && is.shortfall > was.shortfall + kSameShortfall &&
        baseline_.record().cell.BodyNames(was.pair) ==
            candidate_.record().cell.BodyNames(is.pair)) {
      ++flips.deeper_misses;
    }
  }

  const PartReader& baseline_;
  const PartReader& candidate_;
  std::unordered_multimap<std::string, ListRow> list_rows_;  ///< The candidate's, by their bytes.
  SharedSamples shared_;
};

}  // namespace

SharedSamples FindSharedSamples(const PartReader& baseline, const PartReader& candidate) {
  return Matcher(baseline, candidate).Run();
}

}  // namespace nearmiss
