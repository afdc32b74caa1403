#include <fmt/core.h>

#include <algorithm>

#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

CriterionRows JudgeAnswer(const Evidence& evidence) {
  if (evidence.record.HasOnlyScenarios()) return {};
  const PartRecord& record = evidence.record;
  const auto finding = std::ranges::find(record.findings, Cause::kFailure, &Finding::cause);
  std::int64_t failures = record.statistics.counts[kNominal].failures;
  Reason reason;
  if (finding != record.findings.end()) {
    failures = std::max<std::int64_t>(failures, 1);
    reason = {fmt::format("The checker gave no usable answer {}. There it {}.",
                          WhereItFailed(*finding), FailureInBrief(*finding)),
              fmt::format("Fix the checker; replaying {} prints the configuration and its stderr.",
                          finding->id)};
  }
  return {{AgainstLimit({"ANSWER", "Samples with no usable answer",
                         "Crashes, hangs and nonsense, in every sample"},
                        failures, 0),
           std::move(reason)}};
}

}  // namespace

CriterionKind AnswerCriterion() {
  return {.ids = {"ANSWER"},
          .limits = {},
          .judge = JudgeAnswer,
          .new_failure = NewFailure::kComparedAsFindings,
          .counts_misses = false};
}

}  // namespace nearmiss
