#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {

namespace {

constexpr LimitKey kMostFalseAlarms = {"max_false_positive_rate", Dimension::kRatio, std::nullopt};

CriterionRows JudgeFalseAlarm(const Evidence& evidence) {
  const Statistics& statistics = evidence.record.statistics;
  const Counts& random = statistics.random_counts[kNominal];
  const std::optional<double> rate = random.FalsePositiveRate();
  Criterion row = AgainstLimit({"ALARM", "False-positive rate, nominal",
                                "FP / (FP + TN) over the random samples", FormatShare},
                               rate, evidence.acceptance.LimitOf(kMostFalseAlarms));
  if (!rate) {
    return {{std::move(row),
             {"No clear random sample was drawn, so the false-positive rate is unknown.",
              "Draw random samples.", SamplerLines("random", kDefaultRandomCount)}}};
  }
  if (statistics.alarms_inside_margin > 0) {
    const double inside = FractionOf(statistics.alarms_inside_margin, random.Clear());
    row.measured += fmt::format(" ({} inside the declared margin, {} beyond it)",
                                FormatShare(inside), FormatShare(*rate - inside));
  }
  Reason reason{
      fmt::format("The false-positive rate is {}; it must be {}.", row.measured, row.limit),
      "Tighten the model or the margin of the pairs with the most false alarms."};
  return {{std::move(row), std::move(reason)}};
}

}  // namespace

CriterionKind FalseAlarmCriterion() {
  return {.ids = {"ALARM"},
          .limits = {kMostFalseAlarms},
          .judge = JudgeFalseAlarm,
          .new_failure = NewFailure::kRegressionOnSameSamples,
          .counts_misses = false};
}

}  // namespace nearmiss
