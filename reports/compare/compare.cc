#include "reports/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "reports/compare/campaign_changes.h"
#include "reports/compare/shared_samples.h"
#include "reports/record/confidence.h"
#include "reports/verdict/assessment.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

/// One pair's misses in one envelope, whatever their cause: mending one cause may reveal another.
struct PairMisses {
  std::vector<std::int64_t> by_sampler;
  std::int64_t random = 0;
  double shortfall = 0;
  std::string worst = {};  ///< The finding with that shortfall.
};
using PairKey = std::pair<Envelope, std::string>;

std::map<PairKey, PairMisses> MissesByPair(const PartRecord& record) {
  const std::vector<SamplerRecord>& samplers = record.statistics.samplers;
  std::map<PairKey, PairMisses> pairs;
  for (const Finding& finding : record.findings) {
    std::array<std::string, 2> names = record.cell.BodyNames(finding.pair);
    std::ranges::sort(names);
    PairMisses& pair = pairs[{
        finding.envelope, finding.pair < 0 ? "no usable answer" : names[0] + " and " + names[1]}];
    pair.by_sampler.resize(samplers.size());
    for (std::size_t i = 0; i < samplers.size(); ++i) {
      pair.by_sampler[i] += finding.count_by_sampler[i];
      if (TraitsOfSampler(samplers[i].kind).is_uniform) pair.random += finding.count_by_sampler[i];
    }
    if (finding.shortfall.value_or(kInfinity) >= pair.shortfall) {
      pair.shortfall = finding.shortfall.value_or(kInfinity);
      pair.worst = finding.id;
    }
  }
  return pairs;
}

std::vector<FindingChange> MatchFindings(const std::array<const PartRecord*, 2>& records) {
  std::vector<FindingChange> changes;
  std::map<std::string, std::size_t> places;
  for (const std::size_t side : {1, 0}) {
    for (const Finding& finding : records[side]->findings) {
      const auto [place, is_first] = places.try_emplace(finding.id, changes.size());
      if (is_first) {
        changes.push_back({side == 1 ? FindingChange::Status::kNew : FindingChange::Status::kFixed,
                           finding.id, finding.envelope,
                           records[side]->cell.BodyNames(finding.pair), finding.cause});
      }
      FindingChange& change = changes[place->second];
      if (!is_first) change.status = FindingChange::Status::kPersisting;
      change.counts[side] = finding.count;
      change.shortfalls[side] = finding.shortfall;
    }
  }
  std::ranges::stable_sort(changes, {}, &FindingChange::status);
  return changes;
}

RateTest TestRate(std::string name, std::array<std::int64_t, 2> events,
                  std::array<std::int64_t, 2> trials) {
  const double rise = RateRoseP(events[0], trials[0], events[1], trials[1]);
  const double fall = RateRoseP(events[1], trials[1], events[0], trials[0]);
  return {std::move(name), events, trials, std::min(rise, fall), rise < fall};
}

/// Holm's method, over all the tests, for the changes in one direction.
void MarkSignificant(std::vector<RateTest>& tests, bool rises) {
  std::vector<RateTest*> ranked;
  for (RateTest& test : tests) {
    if (test.rose == rises) ranked.push_back(&test);
  }
  std::ranges::sort(ranked, {}, &RateTest::p);
  auto remaining = static_cast<double>(tests.size());
  for (RateTest* test : ranked) {
    if (test->p > kFamilyWiseError / remaining--) return;
    test->significant = true;
  }
}

RunSummary SummarisePart(const PartReader& log) {
  const PartRecord& record = log.record();
  return {log.path().string(),
          record.name,
          record.provenance.started,
          record.provenance.seed,
          record.assessment.verdict,
          record.statistics.counts,
          record.statistics.random_counts,
          std::ssize(record.findings),
          record.statistics.latency};
}

class Comparer {
 public:
  Comparer(const PartReader& baseline, const PartReader& candidate)
      : before_(baseline.record()),
        after_(candidate.record()),
        misses_before_(MissesByPair(before_)),
        misses_after_(MissesByPair(after_)) {
    result_.runs = {SummarisePart(baseline), SummarisePart(candidate)};
    result_.shared = FindSharedSamples(baseline, candidate);
  }

  Comparison Run() {
    if (!after_.complete)
      Regress(fmt::format("The candidate is unfinished: {}.", after_.stop_reason));
    if (after_.shard.count > 1)
      Regress("The candidate is one shard of a run; merge the shards first.");
    if (!before_.complete)
      result_.notes.emplace_back("The baseline is unfinished, so less could be compared.");
    result_.findings = MatchFindings({&before_, &after_});
    result_.differences = FindDifferences(before_.provenance, after_.provenance);
    weakenings_ = FindWeakenings(before_, after_);
    JudgeSharedSamples();
    JudgePairsOnSameSamples();
    JudgeRates();
    JudgeEvidence();
    for (std::string& weakening : weakenings_) Regress(std::move(weakening));
    if (result_.regressions.empty() && before_.assessment.verdict == Verdict::kAccepted &&
        after_.assessment.verdict == Verdict::kInconclusive) {
      Regress("The baseline is accepted, and the candidate is inconclusive. " +
              after_.assessment.reasons.at(0).problem);
    }
    if (after_.Samples() + before_.Samples() > 0 && result_.shared.count == 0 &&
        result_.rates.empty()) {
      Regress(
          "The logs share no sample and do not both have random ones, so nothing shows that the "
          "candidate is as good.");
    }
    AddNotes();
    return std::move(result_);
  }

 private:
  void Regress(std::string why) { result_.regressions.push_back(std::move(why)); }

  /// A search follows the checker, and a log may not keep its samples, so they cannot always be
  /// matched. With one seed and one budget, a pair that is newly missed is still no accident.
  [[nodiscard]] bool IsSameSearch() const {
    const auto budget = [](const SamplerRecord& sampler) {
      return std::pair(sampler.kind, sampler.planned);
    };
    return before_.provenance.seed == after_.provenance.seed && before_.complete &&
           !before_.time_limited &&
           std::ranges::equal(before_.statistics.samplers, after_.statistics.samplers, {}, budget,
                              budget);
  }

  [[nodiscard]] bool SharesAll() const { return result_.shared.count == after_.Samples(); }

  void JudgeSharedSamples() {
    for (const Envelope envelope : AssessedEnvelopes(after_)) {
      const Flips& flips = result_.shared.flips[envelope];
      if (flips.first_new_miss) {
        Regress(
            fmt::format("On the same samples there are {}, {} and {} ({}); the first is row {} of "
                        "the candidate.",
                        CountOf(flips.new_misses, "new miss", "new misses"),
                        CountOf(flips.new_masked_misses, "new masked miss", "new masked misses"),
                        CountOf(flips.deeper_misses, "grown shortfall"), Label(envelope),
                        *flips.first_new_miss));
      }
    }
    const PerEnvelope<Flips>& flips = result_.shared.flips;
    if (const auto lost = std::max(flips[kNominal].lost_hazards, flips[kWorstCase].lost_hazards);
        lost > 0) {
      weakenings_.push_back(fmt::format(
          "The truth or its envelope has shrunk: {} of the baseline's hazards are now clear.",
          FormatCount(lost)));
    }
  }

  /// A candidate that shows nothing has no misses either.
  void JudgeEvidence() {
    const auto fails = [](const PartRecord& record) {
      return std::ranges::count(record.findings, Cause::kFailure, &Finding::cause) > 0;
    };
    if (fails(after_) && !fails(before_))
      Regress("The checker now crashes, hangs or answers nonsense.");
    for (const Criterion& was : before_.assessment.criteria) {
      const auto is = std::ranges::find(after_.assessment.criteria, was.id, &Criterion::id);
      const NewFailure new_failure = NewFailureOf(was);
      if (was.result != Result::kPassed || new_failure == NewFailure::kComparedAsFindings) continue;
      if (is == after_.assessment.criteria.end()) {
        Regress(
            fmt::format("Criterion {} passed in the baseline, and is no longer judged.", was.id));
        continue;
      }
      const bool is_free_of_chance =
          new_failure == NewFailure::kRegression ||
          (new_failure == NewFailure::kRegressionOnSameSamples && SharesAll());
      if (is->result == Result::kInconclusive ||
          (is->result == Result::kFailed && is_free_of_chance)) {
        Regress(fmt::format(
            "Criterion {} passed in the baseline, and now measures {} where it needs {}.", is->id,
            is->measured, is->limit));
      }
    }
    const std::vector<DominantPair>& dominant = after_.statistics.dominant_pairs;
    if (!dominant.empty() && before_.statistics.dominant_pairs.empty()) {
      Regress(fmt::format("{} now hide every other pair.",
                          PairLabel(after_.cell, dominant.front().pair)));
    }
  }

  void JudgePairsOnSameSamples() {
    std::vector<std::string> more_often;
    std::vector<std::pair<double, std::string>> deeper;
    const PairMisses none{std::vector<std::int64_t>(before_.statistics.samplers.size())};
    for (const auto& [key, is] : misses_after_) {
      const PairMisses& was = misses_before_.contains(key) ? misses_before_.at(key) : none;
      const std::string label = fmt::format("{} ({})", key.second, Label(key.first));
      const bool witness_is_shared = result_.shared.witnesses.contains(is.worst);
      bool grew = (witness_is_shared || IsSameSearch()) && &was == &none;
      for (std::size_t i = 0; i < is.by_sampler.size(); ++i) {
        const int baseline_sampler = result_.shared.baseline_samplers[i];
        grew =
            grew || (baseline_sampler >= 0 && is.by_sampler[i] > was.by_sampler[baseline_sampler]);
      }
      if (grew) more_often.push_back(label);
      if (&was != &none && witness_is_shared && is.shortfall > was.shortfall + kSameShortfall) {
        deeper.emplace_back(is.shortfall - was.shortfall,
                            fmt::format("{}, from {} to {}", label, FormatLength(was.shortfall),
                                        FormatLength(is.shortfall)));
      }
    }
    if (!more_often.empty()) {
      Regress(fmt::format("On the same samples, misses grew in number for {}, such as {}.",
                          CountOf(std::ssize(more_often), "pair"), more_often.front()));
    }
    if (!deeper.empty()) {
      Regress(fmt::format("On the same samples, the shortfall grew for {}; most for {}.",
                          CountOf(std::ssize(deeper), "pair"), std::ranges::max(deeper).second));
    }
  }

  /// Only random samples are independent draws, so only they are tested.
  void JudgeRates() {
    const PerEnvelope<Counts>& was = before_.statistics.random_counts;
    const PerEnvelope<Counts>& is = after_.statistics.random_counts;
    const std::array trials = {was[kNominal].Samples(), is[kNominal].Samples()};
    if (trials[0] == 0 || trials[1] == 0) return;
    std::vector<RateTest>& tests = result_.rates;
    std::vector<RateTest> alarms;
    for (const Envelope e : AssessedEnvelopes(after_)) {
      tests.push_back(TestRate(fmt::format("misses, {}", Label(e)),
                               {was[e].false_negatives, is[e].false_negatives}, trials));
      tests.push_back(TestRate(fmt::format("masked misses, {}", Label(e)),
                               {was[e].masked_misses, is[e].masked_misses}, trials));
      alarms.push_back(TestRate(fmt::format("false alarms, {}", Label(e)),
                                {was[e].false_positives, is[e].false_positives},
                                {was[e].Clear(), is[e].Clear()}));
    }
    std::map<PairKey, std::array<std::int64_t, 2>> pairs;
    for (const auto& [key, misses] : misses_before_) pairs[key][0] = misses.random;
    for (const auto& [key, misses] : misses_after_) pairs[key][1] = misses.random;
    for (const auto& [key, events] : pairs) {
      if (events[0] + events[1] == 0) continue;
      tests
          .emplace_back(TestRate(fmt::format("misses of {}, {}", key.second, Label(key.first)),
                                 events, trials))
          .is_of_pair = true;
    }
    for (const bool rises : {true, false}) {
      MarkSignificant(tests, rises);
      MarkSignificant(alarms, rises);
    }
    std::vector<RateTest> risen;
    std::ranges::copy_if(tests, std::back_inserter(risen),
                         [](const RateTest& t) { return t.significant && t.rose; });
    if (!risen.empty()) {
      const RateTest& clearest = *std::ranges::min_element(risen, {}, &RateTest::p);
      Regress(fmt::format("{} rose by more than chance; most clearly, that of {} (p = {}).",
                          CountOf(std::ssize(risen), "miss rate"), clearest.name,
                          FormatProbability(clearest.p)));
    }
    tests.insert(std::ranges::find(tests, true, &RateTest::is_of_pair), alarms.begin(),
                 alarms.end());
    if (alarms.front().significant && alarms.front().rose)
      result_.notes.emplace_back("False alarms rose by more than chance.");
  }

  void AddNotes() {
    if (before_.assessment.verdict == Verdict::kAccepted &&
        after_.assessment.verdict != Verdict::kAccepted) {
      result_.notes.push_back(fmt::format("The baseline is accepted, and the candidate is {}.",
                                          NameOf(after_.assessment.verdict)));
    }
    if (2 * after_.Samples() < before_.Samples()) {
      result_.notes.emplace_back(
          "The candidate has under half of the baseline's samples, so it would show less.");
    }
    if (!SharesAll()) {
      result_.notes.emplace_back(
          "Where the samples differ, a rare finding comes and goes by chance, so only rates are "
          "tested there.");
    }
  }

  const PartRecord& before_;
  const PartRecord& after_;
  std::map<PairKey, PairMisses> misses_before_;
  std::map<PairKey, PairMisses> misses_after_;
  std::vector<std::string> weakenings_;
  Comparison result_;
};

}  // namespace

RunSummary Summarise(const LogReader& log) {
  RunSummary summary = SummarisePart(log.Part(0));
  summary.verdict = VerdictOf(log.run());
  return summary;
}

Comparison Compare(const LogReader& baseline, const LogReader& candidate) {
  const std::vector<PartRecord>& before = baseline.run().parts;
  const std::vector<PartRecord>& after = candidate.run().parts;
  if (before.size() == 1 && after.size() == 1)
    return Comparer(baseline.Part(0), candidate.Part(0))
        .Run();  // A run without parts stands for the other's
                 // first. The page shows the first two that match.
  const bool has_plain = before.front().PartName().empty() || after.front().PartName().empty();
  std::optional<Comparison> whole;
  std::vector<std::string> regressions;
  std::vector<bool> is_matched(after.size());
  for (std::size_t i = 0; i < before.size(); ++i) {
    const std::string name = before[i].PartName();
    const std::size_t same =
        has_plain && i == 0 ? 0
                            : std::ranges::find(after, name, &PartRecord::PartName) - after.begin();
    if (same == after.size()) {
      regressions.push_back(fmt::format("The candidate lacks {}.", name));
      continue;
    }
    is_matched[same] = true;
    Comparison part = Comparer(baseline.Part(i), candidate.Part(same)).Run();
    for (const std::string& regression : part.regressions) {
      regressions.push_back(name.empty() ? regression
                                         : fmt::format("For {}: {}", name, regression));
    }
    if (!whole) whole = std::move(part);
  }
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (is_matched[i] || after[i].assessment.verdict == Verdict::kAccepted) continue;
    regressions.push_back(fmt::format("The candidate adds {}, which is {}.", after[i].PartName(),
                                      NameOf(after[i].assessment.verdict)));
  }
  if (!whole) whole = Comparer(baseline.Part(0), candidate.Part(0)).Run();
  whole->regressions = std::move(regressions);
  whole->runs[0].verdict = VerdictOf(baseline.run());
  whole->runs[1].verdict = VerdictOf(candidate.run());
  return std::move(*whole);
}

}  // namespace nearmiss
