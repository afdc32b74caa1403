#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

constexpr LimitKey kMostMisses = {"max_false_negatives", std::nullopt, 0};
constexpr LimitKey kMostMaskedMisses = {"max_masked_misses", std::nullopt, 0};

Criterion CountRow(Requirement requirement, std::int64_t count, std::int64_t waived, double limit) {
  Criterion row = AgainstLimit(std::move(requirement), count - waived, limit);
  if (waived > 0) row.measured += fmt::format(", and {} waived", FormatCount(waived));
  return row;
}

JudgedCriterion MissRow(const Evidence& evidence, Envelope envelope) {
  const Counts& counts = evidence.record.statistics.counts[envelope];
  const std::int64_t waived = evidence.waived[envelope].false_negatives;
  const double limit = *evidence.acceptance.LimitOf(kMostMisses);
  Criterion row =
      CountRow({"MISS", "Hazards that raise no alarm", "Every sample, against the exact oracle"},
               counts.false_negatives, waived, limit);
  return {InEnvelope(std::move(row), envelope, evidence.record.worst_case_assessed),
          {fmt::format("The checker missed {} of {} ({}); the limit is {}.",
                       FormatCount(counts.false_negatives - waived),
                       CountOf(counts.Hazards(), "hazard"), Label(envelope), FormatWhole(limit)),
           ""}};
}

JudgedCriterion MaskedMissRow(const Evidence& evidence, Envelope envelope) {
  const std::int64_t masked = evidence.record.statistics.counts[envelope].masked_misses;
  const std::int64_t waived = evidence.waived[envelope].masked_misses;
  const double limit = *evidence.acceptance.LimitOf(kMostMaskedMisses);
  Criterion row = CountRow({"MASK", "Alarms that leave a hazardous pair unflagged",
                            "Every pair of every sample, against the exact oracle"},
                           masked, waived, limit);
  if (!evidence.record.counts_masked)
    LeaveUnassessed(row, "the checker does not name all its pairs");
  return {InEnvelope(std::move(row), envelope, evidence.record.worst_case_assessed),
          {fmt::format("In {} ({}), one pair's alarm masked another pair's miss; the limit is {}.",
                       CountOf(masked - waived, "sample"), Label(envelope), FormatWhole(limit)),
           ""}};
}

CriterionRows JudgeMiss(const Evidence& evidence) {
  if (evidence.record.HasOnlyScenarios()) return {};
  return {MissRow(evidence, kNominal), MissRow(evidence, kWorstCase),
          MaskedMissRow(evidence, kNominal), MaskedMissRow(evidence, kWorstCase)};
}

}  // namespace

CriterionKind MissCriterion() {
  return {.ids = {"MISS", "MASK"},
          .limits = {kMostMisses, kMostMaskedMisses},
          .judge = JudgeMiss,
          .new_failure = NewFailure::kRegressionOnSameSamples,
          .counts_misses = true};
}

}  // namespace nearmiss
