#include "harness/verify/recount.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "base/supervision.h"
#include "reports/verdict/words.h"
#include "samplers/random_stream.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

constexpr std::size_t kRowsInABlock = 16'384;
// Metres: the oracle's accuracy. Nearer to the clearance, a distance does not tell the outcome.
constexpr double kDistanceAccuracy = 1e-9;

struct CountName {
  const char* words;
  std::int64_t Counts::*member;
  bool is_always_kept;  ///< Also by a log that keeps only findings.
};

constexpr std::array<CountName, 6> kCountNames = {{
    {"true negatives", &Counts::true_negatives, false},
    {"true positives", &Counts::true_positives, false},
    {"false positives", &Counts::false_positives, true},
    {"misses", &Counts::false_negatives, true},
    {"masked misses", &Counts::masked_misses, true},
    {"failures of the checker", &Counts::failures, true},
}};

bool IsHazardOutcome(Outcome outcome) {
  return outcome == Outcome::kTruePositive || outcome == Outcome::kFalseNegative;
}

class Recounter {
 public:
  Recounter(const PartReader& part, std::uint64_t seed, std::size_t sample)
      : part_(part),
        record_(part.record()),
        counts_(record_.statistics.samplers.size()),
        random_(seed, 0, 0),
        most_drawn_(sample) {
    for (const PairRecord& pair : record_.cell.pairs)
      widest_clearance_ = std::max(widest_clearance_, pair.clearance);
  }

  Recount Run() {
    const std::size_t rows = part_.rows();
    for (std::size_t first = 0; first < rows; first += kRowsInABlock) {
      ThrowIfCancelled();
      ShowProgress(static_cast<double>(first) / static_cast<double>(rows));
      AddBlock(first, std::min(kRowsInABlock, rows - first));
    }
    for (const auto& [flaw, found] : flaws_) {
      Differ(fmt::format("/samples has {} {}; the first is row {}", CountOf(found.count, "row"),
                         flaw, found.first_row));
    }
    for (const Envelope envelope : kEnvelopes) CheckTotals(envelope);
    for (const Finding& finding : record_.findings) CheckWitness(finding);
    for (auto& outcome : drawn_) {
      for (auto& entry : outcome.second) result_.sample.push_back(std::move(entry.second));
    }
    std::ranges::sort(result_.sample, {}, &LoggedRow::row);
    return std::move(result_);
  }

 private:
  struct Flawed {
    std::size_t first_row = 0;
    std::int64_t count = 0;
  };

  void Differ(std::string clause) { result_.differences.push_back(std::move(clause)); }

  void AddBlock(std::size_t first, std::size_t count) {
    const SampleRows rows = part_.ReadSamples(first, count);
    if (rows.size() != count) throw std::runtime_error("/samples/sampler is cut short");
    for (std::size_t i = 0; i < count; ++i) {
      const char* flaw = FlawOfPlace(rows.sampler[i], rows.index[i]);
      for (const Envelope envelope : kEnvelopes) {
        if (flaw == nullptr) flaw = FlawOfOutcome(rows, i, envelope);
        if (rows.sampler[i] < 0 || rows.sampler[i] >= std::ssize(counts_)) continue;
        Counts& counts = counts_[rows.sampler[i]][envelope];
        counts.Add(rows.outcome[envelope][i]);
        counts.masked_misses += rows.masked_miss[envelope][i];
      }
      if (flaw == nullptr) {
        Draw(rows, i, first + i);
      } else {
        ++flaws_.try_emplace(flaw, Flawed{first + i}).first->second.count;
      }
    }
  }

  const char* FlawOfPlace(int sampler, std::int64_t index) {
    const auto last = std::exchange(last_place_, std::pair(sampler, index));
    if (sampler < 0 || sampler >= std::ssize(counts_)) return "of no sampler";
    const std::int64_t samples = record_.statistics.samplers[sampler].counts[kNominal].Samples();
    return last < last_place_ && index >= 0 && index < samples ? nullptr : "out of order";
  }

  [[nodiscard]] const char* FlawOfOutcome(const SampleRows& rows, std::size_t i,
                                          Envelope envelope) const {
    const Outcome outcome = rows.outcome[envelope][i];
    const int pair = rows.oracle_pair[envelope][i];
    const double distance = rows.oracle_distance[envelope][i];
    if (outcome > Outcome::kCheckerFailed) return "with an unknown outcome";
    if (pair < kNone || pair >= std::ssize(record_.cell.pairs)) return "with an unknown pair";
    if (rows.masked_miss[envelope][i] != 0 && outcome != Outcome::kTruePositive)
      return "with a masked miss that is no true positive";
    if (outcome == Outcome::kCheckerFailed) return nullptr;
    const bool fits =
        IsHazardOutcome(outcome)
            ? pair != kNone && distance <= widest_clearance_ + kDistanceAccuracy
            : pair == kNone || distance >= record_.cell.pairs[pair].clearance - kDistanceAccuracy;
    return fits ? nullptr : "whose outcome does not follow from its true distance";
  }

  /// Keeps the rows with the lowest lots, so that rare outcomes are drawn as often as common ones.
  void Draw(const SampleRows& rows, std::size_t i, std::size_t row) {
    const double lot = random_.Next();
    auto& drawn = drawn_[{rows.outcome[kNominal][i], rows.outcome[kWorstCase][i]}];
    if (drawn.size() >= most_drawn_) {
      if (drawn.empty() || lot >= drawn.rbegin()->first) return;
      drawn.erase(std::prev(drawn.end()));
    }
    const std::span<const double> q = Configurations{rows.q, record_.cell.joints.size()}[i];
    LoggedRow logged{row, {q.begin(), q.end()}, {}};
    for (const Envelope e : kEnvelopes) {
      const Outcome outcome = rows.outcome[e][i];
      logged.readings[e] = {IsHazardOutcome(outcome), rows.oracle_distance[e][i],
                            rows.oracle_pair[e][i], outcome == Outcome::kCheckerFailed};
    }
    drawn.emplace(lot, std::move(logged));
  }

  void CheckTotals(Envelope envelope) {
    const Statistics& statistics = record_.statistics;
    Counts all;
    Counts random;
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      const SamplerRecord& sampler = statistics.samplers[i];
      all += sampler.counts[envelope];
      if (TraitsOfSampler(sampler.kind).is_uniform) random += sampler.counts[envelope];
      for (const auto& [words, member, is_always_kept] : kCountNames) {
        const std::int64_t found = counts_[i][envelope].*member;
        const std::int64_t stated = sampler.counts[envelope].*member;
        const bool is_whole = record_.keeps_all || (is_always_kept && record_.rows_per_group == 0);
        if (is_whole ? found == stated : found <= stated) continue;
        Differ(fmt::format("the {} of sampler {} ({}) are {} in the rows, and {} in the record",
                           words, i, Label(envelope), FormatCount(found), FormatCount(stated)));
      }
    }
    if (all != statistics.counts[envelope] || random != statistics.random_counts[envelope]) {
      Differ(fmt::format("the record's counts ({}) are not the sums of its samplers'",
                         Label(envelope)));
    }
    if (envelope == kNominal || record_.worst_case_assessed) CheckFindingsCover(all, envelope);
  }

  /// A sample counts in a finding for each pair that is missed in it.
  void CheckFindingsCover(const Counts& counts, Envelope envelope) {
    Counts found;
    for (const Finding& finding : record_.findings) {
      if (finding.cause == Cause::kFailure) {
        found.failures += finding.count;
      } else if (finding.envelope == envelope) {
        found.false_negatives += finding.count - finding.masked;
        found.masked_misses += finding.masked;
      }
    }
    if (found.false_negatives < counts.false_negatives || found.failures < counts.failures ||
        found.masked_misses < counts.masked_misses) {
      Differ(fmt::format("the findings ({}) do not cover all the wrong answers", Label(envelope)));
    }
  }

  void CheckWitness(const Finding& finding) {
    if (finding.sample < 0) return;  // The checker went wrong outside the samples.
    const SampleRows rows = part_.ReadSamples(finding.sample, 1);
    const auto shows_it = [&] {
      const Outcome outcome = rows.outcome[finding.envelope][0];
      if (finding.cause == Cause::kFailure) return outcome == Outcome::kCheckerFailed;
      return outcome == Outcome::kFalseNegative || rows.masked_miss[finding.envelope][0] != 0;
    };
    if (rows.size() == 1 && rows.q == finding.q && shows_it()) return;
    Differ(fmt::format("row {} is not the witness of finding {}", finding.sample, finding.id));
  }

  const PartReader& part_;
  const PartRecord& record_;
  std::vector<PerEnvelope<Counts>> counts_;  ///< For each sampler.
  std::pair<int, std::int64_t> last_place_ = {-1, 0};
  double widest_clearance_ = 0;
  std::map<std::string_view, Flawed> flaws_;
  RandomStream random_;
  std::size_t most_drawn_;
  std::map<std::pair<Outcome, Outcome>, std::multimap<double, LoggedRow>> drawn_;
  Recount result_;
};

}  // namespace

Recount RecountRows(const PartReader& part, std::uint64_t seed, std::size_t sample) {
  return Recounter(part, seed, sample).Run();
}

}  // namespace nearmiss
