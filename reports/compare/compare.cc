#include "reports/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/figures.h"
#include "base/stable_sort.h"
#include "base/transformed.h"
#include "reports/compare/motion_changes.h"
#include "reports/compare/shared_samples.h"
#include "reports/compare/weakenings.h"
#include "reports/record/confidence.h"
#include "reports/record/proof_record.h"
#include "reports/verdict/assessment.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

/// One pair's misses in one envelope, masked or not, and whatever their cause: mending one cause
/// may reveal another.
struct PairMisses {
  std::vector<std::int64_t> by_sampler;
  std::int64_t random = 0;
  double shortfall = 0;
  std::string worst = {};  ///< The finding with that shortfall.
};
using PairInEnvelope = std::pair<Envelope, std::string>;

std::map<PairInEnvelope, PairMisses> MissesByPair(const PartRecord& record) {
  const std::vector<SamplerRecord>& samplers = record.statistics.samplers;
  std::map<PairInEnvelope, PairMisses> pairs;
  for (const Finding& finding : record.findings) {
    if (finding.pair < 0) continue;
    PairMisses& pair = pairs[{finding.envelope, PairKey(record.cell, finding.pair)}];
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

/// A corrected cause changes an identifier, so a finding persists under either of its names.
std::vector<FindingChange> MatchFindings(const std::array<const PartRecord*, 2>& records) {
  using enum FindingChange::Status;
  std::vector<FindingChange> changes;
  const auto add = [&](std::size_t side, const Finding& finding, FindingChange::Status status) {
    changes.push_back({status, finding.id, finding.envelope,
                       records[side]->cell.BodyNames(finding.pair), finding.cause});
  };
  const auto count = [](std::size_t side, const Finding& finding, FindingChange& change) {
    change.counts[side] += finding.count;
    change.masked[side] += finding.masked;
    change.shortfalls[side] = std::max(change.shortfalls[side], finding.shortfall);
  };
  const std::vector<Finding>& after = records[1]->findings;
  std::multimap<std::string, std::size_t> by_pair;
  for (const Finding& finding : after) {
    by_pair.emplace(PairKey(records[1]->cell, finding.pair), changes.size());
    add(1, finding, kNew);
    count(1, finding, changes.back());
  }
  for (const Finding& was : records[0]->findings) {
    std::optional<std::size_t> heir;  // It gets the counts, so that none is counted twice.
    for (auto [at, end] = by_pair.equal_range(PairKey(records[0]->cell, was.pair)); at != end;
         ++at) {
      const Finding& is = after[at->second];
      if (!is.IsCalled(was.id) && !was.IsCalled(is.id)) continue;
      changes[at->second].status = kPersisting;
      if (!heir || is.id == was.id) heir = at->second;
    }
    if (!heir) add(0, was, kFixed);
    count(0, was, heir ? changes[*heir] : changes.back());
  }
  StableSort(changes, {}, &FindingChange::status);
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

/// Compares one part of each run.
class Comparer {
 public:
  Comparer(const PartReader& baseline, const PartReader& candidate)
      : before_(baseline.record()),
        after_(candidate.record()),
        campaign_before_(before_),
        misses_before_(MissesByPair(before_)),
        misses_after_(MissesByPair(after_)) {
    const LoggedCampaign campaign_after(after_);
    FindCellChanges(campaign_before_, campaign_after, weakenings_);
    FindKeyChanges(campaign_before_, campaign_after, weakenings_);
    FindLostRows({&campaign_before_, &campaign_after}, {&baseline, &candidate}, weakenings_);
    result_.shared = FindSharedSamples(baseline, candidate);
  }

  Comparison Run() {
    result_.findings = MatchFindings({&before_, &after_});
    result_.differences = FindDifferences(before_.provenance, after_.provenance);
    JudgeCompleteness();
    JudgeAssumptions();
    for (std::string& weakening : weakenings_.Sentences()) Regress(std::move(weakening));
    JudgeSharedSamples();
    JudgePairsOnSameSamples();
    JudgeRates();
    for (std::string& worse : FindWorseMotions(campaign_before_, after_)) Regress(std::move(worse));
    JudgeFailures();
    JudgeProof();
    JudgeEvidence();
    JudgeVerdict();
    if (!SharesAll()) {
      result_.notes.emplace_back(
          "Where the samples differ, a rare finding comes and goes by chance, so only rates and "
          "the verdict are tested there.");
    }
    return std::move(result_);
  }

 private:
  void Regress(std::string why) { result_.regressions.push_back(std::move(why)); }

  void JudgeCompleteness() {
    if (!after_.complete)
      Regress(fmt::format("The candidate is unfinished: {}.", after_.stop_reason));
    if (after_.shard.count > 1)
      Regress("The candidate is one shard of a run; merge the shards first.");
    if (!before_.complete)
      result_.notes.emplace_back("The baseline is unfinished, so less could be compared.");
    // Runs with one time limit differ in size from night to night, but not by half.
    if (after_.time_limited &&
        (before_.time_limited ? 2 : 1) * after_.Samples() < before_.Samples()) {
      Regress(fmt::format("The time limit left the candidate {}, and the baseline has {}.",
                          CountOf(after_.Samples(), "sample"), FormatCount(before_.Samples())));
    }
    if (before_.Samples() > 0 && result_.shared.count == 0 &&
        (before_.statistics.random_counts[kNominal].Samples() == 0 ||
         after_.statistics.random_counts[kNominal].Samples() == 0)) {
      Regress(
          "The logs share no sample and do not both have random ones, so nothing shows that the "
          "candidate is as good.");
    }
  }

  void JudgeAssumptions() {
    if (!before_.acceptance || !after_.acceptance) {
      result_.notes.push_back(fmt::format(
          "The {} is of an earlier release, which did not record its assumptions, or enough of the "
          "truth to show that a changed file means the same.",
          before_.acceptance ? "candidate" : "baseline"));
      return;
    }
    std::set<std::pair<std::string, AssumptionStatus>> known;
    for (const Assumption& was : before_.assumptions) known.emplace(was.Id(), was.status);
    for (const Assumption& is : after_.assumptions) {
      const bool is_open = is.status == AssumptionStatus::kOpen;
      // How a model is read belongs to the model, which is judged by its results.
      if (is.status == AssumptionStatus::kChecked || (!is_open && is.kind.starts_with("model-")) ||
          !known.emplace(is.Id(), is.status).second) {
        continue;
      }
      weakenings_.Add(is_open ? "An assumption is newly open" : "An assumption is newly declared",
                      is.text.substr(0, is.text.find_last_not_of('.') + 1));
    }
  }

  void JudgeVerdict() {
    const Assessment& is = after_.assessment;
    if (is.verdict <= before_.assessment.verdict) return;
    Regress(fmt::format("The baseline is {}, and the candidate is {}.{}",
                        NameOf(before_.assessment.verdict), NameOf(is.verdict),
                        is.reasons.empty() ? "" : " " + is.reasons.front().problem));
  }

  void JudgeFailures() {
    const auto failure = [](const PartRecord& record) {
      const auto found = std::ranges::find(record.findings, Cause::kFailure, &Finding::cause);
      return found == record.findings.end() ? nullptr : &*found;
    };
    const Finding* was = failure(before_);
    const Finding* is = failure(after_);
    if (is == nullptr) return;
    if (was == nullptr) return Regress("The checker now crashes, hangs or answers nonsense.");
    if (HasGrown(was->count_by_sampler, is->count_by_sampler))
      Regress("On the same samples, the checker crashes, hangs or answers nonsense more often.");
  }

  /// The criterion on the proof may have failed already, for another pair.
  void JudgeProof() {
    if (!before_.proof || !after_.proof) return;
    std::map<std::string, ProofStatus> earlier;
    for (int pair = 0; pair < std::ssize(before_.proof->pairs); ++pair)
      earlier[PairKey(before_.cell, pair)] = DecidingClaim(before_.proof->pairs[pair]).status;
    std::vector<std::string> lost;
    for (int pair = 0; pair < std::ssize(after_.proof->pairs); ++pair) {
      const auto was = earlier.find(PairKey(after_.cell, pair));
      if (was != earlier.end() && was->second == ProofStatus::kProven &&
          DecidingClaim(after_.proof->pairs[pair]).status != ProofStatus::kProven) {
        lost.push_back(was->first);
      }
    }
    if (lost.empty()) return;
    Regress(fmt::format("The proof no longer holds for {}, such as {}.",
                        CountOf(std::ssize(lost), "pair"), lost.front()));
  }

  /// For any sampler that drew the same samples in both runs.
  [[nodiscard]] bool HasGrown(const std::vector<std::int64_t>& was,
                              const std::vector<std::int64_t>& is) const {
    for (std::size_t i = 0; i < is.size(); ++i) {
      const int baseline_sampler = result_.shared.baseline_samplers[i];
      if (baseline_sampler >= 0 && is[i] > was[baseline_sampler]) return true;
    }
    return false;
  }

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
    for (const Envelope envelope : AssessedEnvelopes(after_.worst_case_assessed)) {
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
      Regress(fmt::format(
          "The truth or its envelope has shrunk: {} of the baseline's hazards are now clear.",
          FormatCount(lost)));
    }
  }

  /// A candidate that shows nothing has no misses either.
  void JudgeEvidence() {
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
    // By pair, so that one that is worse in both envelopes counts once.
    std::map<std::string, std::string> more_often;
    std::map<std::string, std::pair<double, std::string>> deeper;
    const PairMisses none{std::vector<std::int64_t>(before_.statistics.samplers.size())};
    for (const auto& [key, is] : misses_after_) {
      const PairMisses& was = misses_before_.contains(key) ? misses_before_.at(key) : none;
      const std::string label = fmt::format("{} ({})", key.second, Label(key.first));
      const bool witness_is_shared = result_.shared.witnesses.contains(is.worst);
      if (((witness_is_shared || IsSameSearch()) && &was == &none) ||
          HasGrown(was.by_sampler, is.by_sampler)) {
        more_often.try_emplace(key.second, label);
      }
      if (&was != &none && witness_is_shared && is.shortfall > was.shortfall + kSameShortfall) {
        deeper[key.second] =
            std::max(deeper[key.second],
                     {is.shortfall - was.shortfall,
                      fmt::format("{}, from {} to {}", label, FormatLength(was.shortfall),
                                  FormatLength(is.shortfall))});
      }
    }
    if (!more_often.empty()) {
      Regress(fmt::format("On the same samples, more hazards go unflagged for {}, such as {}.",
                          CountOf(std::ssize(more_often), "pair"), more_often.begin()->second));
    }
    if (!deeper.empty()) {
      const auto most =
          std::ranges::max_element(deeper, {}, &decltype(deeper)::value_type::second)->second;
      Regress(fmt::format("On the same samples, the shortfall grew for {}; most for {}.",
                          CountOf(std::ssize(deeper), "pair"), most.second));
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
    for (const Envelope e : AssessedEnvelopes(after_.worst_case_assessed)) {
      tests.push_back(TestRate(fmt::format("misses, {}", Label(e)),
                               {was[e].false_negatives, is[e].false_negatives}, trials));
      if (after_.counts_masked) {
        tests.push_back(TestRate(fmt::format("masked misses, {}", Label(e)),
                                 {was[e].masked_misses, is[e].masked_misses}, trials));
      }
      alarms.push_back(TestRate(fmt::format("false alarms, {}", Label(e)),
                                {was[e].false_positives, is[e].false_positives},
                                {was[e].Clear(), is[e].Clear()}));
    }
    if (is[kNominal].failures > 0) {
      tests.push_back(TestRate("failures of the checker",
                               {was[kNominal].failures, is[kNominal].failures}, trials));
    }
    std::map<PairInEnvelope, std::array<std::int64_t, 2>> pairs;
    for (const auto& [key, misses] : misses_before_) pairs[key][0] = misses.random;
    for (const auto& [key, misses] : misses_after_) pairs[key][1] = misses.random;
    for (const auto& [key, events] : pairs) {
      if (events[0] + events[1] == 0 || (key.first == kWorstCase && !after_.worst_case_assessed))
        continue;
      tests
          .emplace_back(
              TestRate(fmt::format("unflagged hazards of {}, {}", key.second, Label(key.first)),
                       events, trials))
          .is_of_pair = true;
    }
    for (const bool rises : {true, false}) {
      MarkSignificant(tests, rises);
      MarkSignificant(alarms, rises);
    }
    const std::vector<RateTest> risen =
        Filtered(tests, [](const RateTest& t) { return t.significant && t.rose; });
    if (!risen.empty()) {
      const RateTest& clearest = *std::ranges::min_element(risen, {}, &RateTest::p);
      Regress(fmt::format("{} rose by more than chance; most clearly, that of {} (p = {}).",
                          CountOf(std::ssize(risen), "rate"), clearest.name,
                          FormatProbability(clearest.p)));
    }
    tests.insert(std::ranges::find(tests, true, &RateTest::is_of_pair), alarms.begin(),
                 alarms.end());
    if (alarms.front().significant && alarms.front().rose)
      result_.notes.emplace_back("False alarms rose by more than chance.");
  }

  const PartRecord& before_;
  const PartRecord& after_;
  LoggedCampaign campaign_before_;
  std::map<PairInEnvelope, PairMisses> misses_before_;
  std::map<PairInEnvelope, PairMisses> misses_after_;
  Weakenings weakenings_;
  Comparison result_;
};

/// For each of the baseline's parts, the candidate's, or -1. Names come first. Then a part without
/// a phase, or without a checker's name, stands for the first that has one.
std::vector<int> MatchParts(const std::vector<PartRecord>& before,
                            const std::vector<PartRecord>& after) {
  if (before.size() == 1 && after.size() == 1) return {0};
  std::vector<int> matches(before.size(), -1);
  for (const bool is_exact : {true, false}) {
    const auto fits = [&](const std::string& was, const std::string& is) {
      return was == is || (!is_exact && (was.empty() || is.empty()));
    };
    for (std::size_t i = 0; i < before.size(); ++i) {
      for (int j = 0; matches[i] < 0 && j < std::ssize(after); ++j) {
        if (fits(before[i].phase, after[j].phase) && fits(before[i].checker, after[j].checker) &&
            std::ranges::count(matches, j) == 0) {
          matches[i] = j;
        }
      }
    }
  }
  return matches;
}

std::vector<std::string> FindUnmatchedParts(const std::vector<PartRecord>& before,
                                            const std::vector<PartRecord>& after,
                                            const std::vector<int>& matches) {
  std::vector<std::string> regressions;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (matches[i] < 0)
      regressions.push_back(fmt::format("The candidate lacks {}.", before[i].PartName()));
  }
  for (int j = 0; j < std::ssize(after); ++j) {
    const Verdict verdict = after[j].assessment.verdict;
    if (std::ranges::count(matches, j) > 0 || verdict == Verdict::kAccepted) continue;
    regressions.push_back(
        fmt::format("The candidate adds {}, which is {}.", after[j].PartName(), NameOf(verdict)));
  }
  return regressions;
}

}  // namespace

RunSummary Summarise(const LogReader& log, const std::string& part) {
  const std::vector<PartRecord>& parts = log.run().parts;
  const auto named = std::ranges::find(parts, part, &PartRecord::PartName);
  const PartRecord& record = named != parts.end() ? *named : parts.front();
  return {log.path().string(),
          record.name,
          record.provenance.started,
          record.provenance.seed,
          VerdictOf(log.run()),
          record.statistics.counts,
          record.statistics.random_counts,
          std::ssize(record.findings),
          record.statistics.latency,
          record.worst_case_assessed,
          record.counts_masked,
          log.run().digest};
}

Comparison Compare(const LogReader& baseline, const LogReader& candidate) {
  const std::vector<PartRecord>& before = baseline.run().parts;
  const std::vector<PartRecord>& after = candidate.run().parts;
  const std::vector<int> matches = MatchParts(before, after);
  std::vector<std::string> regressions = FindUnmatchedParts(before, after, matches);
  std::vector<std::string> notes;
  std::optional<Comparison> shown;  // The first part that is worse, or else the first.
  std::array<std::size_t, 2> shown_parts{};
  const bool has_parts = before.size() + after.size() > 2;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (matches[i] < 0) continue;
    Comparison part = Comparer(baseline.Part(i), candidate.Part(matches[i])).Run();
    const std::string name = (before.size() > 1 ? before[i] : after[matches[i]]).PartName();
    for (const std::string& regression : part.regressions)
      regressions.push_back(has_parts ? fmt::format("For {}: {}", name, regression) : regression);
    for (const std::string& note : part.notes) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
    if (shown && (part.regressions.empty() || !shown->regressions.empty())) continue;
    shown = std::move(part);
    shown_parts = {i, static_cast<std::size_t>(matches[i])};
  }
  Comparison whole =
      shown ? std::move(*shown) : Comparer(baseline.Part(0), candidate.Part(0)).Run();
  if (after.size() > 1) {
    whole.part = after[shown_parts[1]].PartName();
    notes.push_back(fmt::format("Every part was compared. The tables show {}.", whole.part));
  }
  whole.runs = {Summarise(baseline, before[shown_parts[0]].PartName()),
                Summarise(candidate, whole.part)};
  whole.regressions = std::move(regressions);
  whole.notes = std::move(notes);
  return whole;
}

}  // namespace nearmiss
