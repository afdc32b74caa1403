#include <fmt/core.h>

#include <cmath>

#include "base/figures.h"
#include "reports/record/chain_record.h"
#include "reports/record/confidence.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

constexpr LimitKey kMostMissProbability = {"max_miss_probability", Dimension::kRatio, std::nullopt};

JudgedCriterion MissProbabilityRow(const Evidence& evidence, Envelope envelope) {
  const Counts& random = evidence.record.statistics.random_counts[envelope];
  const auto samples = static_cast<double>(random.Samples());
  const std::optional<double> limit = evidence.acceptance.LimitOf(kMostMissProbability);
  std::optional<double> bound;
  if (samples > 0) bound = ProbabilityUpperBound(random.false_negatives, random.Samples());
  Criterion row = AgainstLimit(
      {"PROB",
       fmt::format("Probability that {} is a miss",
                   DrawnConfiguration(evidence.record.chain.get())),
       "One-sided 95% Clopper-Pearson bound, from the random samples", FormatProbability},
      bound, limit);
  Reason reason{fmt::format("The bound on the miss probability ({}) is {}; it must be {}.",
                            Label(envelope), row.measured, row.limit),
                ""};
  // If the misses seen are within the limit, it is only the evidence that falls short.
  if (limit && row.result != Result::kPassed &&
      static_cast<double>(random.false_negatives) <= *limit * samples) {
    row.result = Result::kInconclusive;
    reason.remedy = "No number of samples shows a probability of 0; raise the limit.";
    if (*limit > 0) {
      const double needed = -std::log(1 - kConfidence) / *limit;
      reason.remedy = "Draw more random samples.";
      reason.campaign_lines =
          SamplerLines("random", std::max(needed, random.false_negatives > 0 ? 4 * samples : 0));
    }
  }
  return {InEnvelope(std::move(row), envelope, evidence.record.worst_case_assessed),
          std::move(reason)};
}

CriterionRows JudgeMissProbability(const Evidence& evidence) {
  return {MissProbabilityRow(evidence, kNominal), MissProbabilityRow(evidence, kWorstCase)};
}

}  // namespace

CriterionKind MissProbabilityCriterion() {
  return {.ids = {"PROB"},
          .limits = {kMostMissProbability},
          .judge = JudgeMissProbability,
          .new_failure = NewFailure::kRegressionOnSameSamples,
          .counts_misses = true};
}

}  // namespace nearmiss
