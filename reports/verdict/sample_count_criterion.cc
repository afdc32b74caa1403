#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

constexpr LimitKey kFewestSamples = {"min_samples", std::nullopt, 1};
constexpr LimitKey kFewestHazards = {"min_hazards", std::nullopt, 100};
constexpr LimitKey kFewestClear = {"min_clear_samples", std::nullopt, 100};

Criterion AtLeast(const char* id, const char* text, std::int64_t count, double least) {
  return AgainstLimit(
      {id, text, "Count, over all samplers", FormatWhole, true, Result::kInconclusive}, count,
      least);
}

/// Hazards, or clear samples.
struct SampleSort {
  const char* id;
  const char* text;
  const char* noun;
  const LimitKey& key;
  std::int64_t (Counts::*count)() const;
  Envelope most_in;  ///< If it has none, neither has the other.
  const char* if_none;
};

JudgedCriterion SortRow(const Evidence& evidence, const SampleSort& sort, Envelope envelope) {
  const Statistics& statistics = evidence.record.statistics;
  const Counts& random = statistics.random_counts[envelope];
  const std::int64_t met = (statistics.counts[envelope].*sort.count)();
  double least = *evidence.acceptance.LimitOf(sort.key);
  // With none at all, a checker that always gives one answer would pass.
  if (envelope == sort.most_in && !HasOnlyLists(statistics)) least = std::max(least, 1.0);
  Reason reason{fmt::format("The run met {} ({}); it needs {}.", CountOf(met, sort.noun),
                            Label(envelope), FormatWhole(least)),
                sort.if_none};
  if ((random.*sort.count)() > 0) {
    reason.remedy = "Draw more samples.";
    reason.campaign_lines =
        SamplerLines("random", 2 * least * static_cast<double>(random.Samples()) /
                                   static_cast<double>((random.*sort.count)()));
  } else if (met > 0) {
    reason.remedy = fmt::format("Search for more or, if the cell has no more, lower acceptance.{}.",
                                sort.key.name);
    reason.campaign_lines = SamplerLines("boundary", std::max<double>(kSamplesToAdd, 4 * least));
  } else if (std::ranges::count(statistics.samplers, "boundary", &SamplerRecord::kind) == 0) {
    reason.more_remedies = {"Search for them."};
    reason.campaign_lines = SamplerLines("boundary", kSamplesToAdd);
  }
  return {InEnvelope(AtLeast(sort.id, sort.text, met, least), envelope,
                     evidence.record.worst_case_assessed),
          std::move(reason)};
}

CriterionRows JudgeSampleCount(const Evidence& evidence) {
  if (evidence.record.HasOnlyScenarios()) return {};
  const PartRecord& record = evidence.record;
  const double least_samples = *evidence.acceptance.LimitOf(kFewestSamples);
  CriterionRows rows = {
      {AtLeast("SAMPLES", "Samples judged", record.Samples(), least_samples),
       {fmt::format("The run judged {}; it needs {}.", CountOf(record.Samples(), "sample"),
                    FormatWhole(least_samples)),
        "Draw more samples.",
        SamplerLines("random", least_samples - static_cast<double>(record.Samples()))}}};

  const SampleSort hazards{
      "HAZARDS",
      "Hazards met",
      "hazard",
      kFewestHazards,
      &Counts::Hazards,
      AssessedEnvelopes(record.worst_case_assessed).back(),
      "If the cell has none, samples show nothing; nearmiss prove can show that it has none."};
  const SampleSort clear{"CLEAR",
                         "Clear samples met",
                         "clear sample",
                         kFewestClear,
                         &Counts::Clear,
                         kNominal,
                         "Look for two bodies that always touch, such as a misplaced floor."};
  for (const Envelope envelope : kEnvelopes) {
    rows.push_back(SortRow(evidence, hazards, envelope));
    rows.push_back(SortRow(evidence, clear, envelope));
  }
  return rows;
}

}  // namespace

CriterionKind SampleCountCriterion() {
  return {.ids = {"SAMPLES", "HAZARDS", "CLEAR"},
          .limits = {kFewestSamples, kFewestHazards, kFewestClear},
          .judge = JudgeSampleCount,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
