#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"

namespace nearmiss {

namespace {

constexpr LimitKey kMeanLatency = {"max_mean_latency", Dimension::kTime, std::nullopt};
constexpr LimitKey kP999Latency = {"max_p999_latency", Dimension::kTime, std::nullopt};
constexpr LimitKey kWorstLatency = {"max_worst_latency", Dimension::kTime, std::nullopt};

CriterionRows JudgeLatency(const Evidence& evidence) {
  const Latency& latency = evidence.record.statistics.latency;
  const auto judge = [&](const char* id, const char* name, double seconds, const LimitKey& key) {
    Criterion row = AgainstLimit({id, fmt::format("Checker latency, {}", name),
                                  fmt::format("Wall time of {}, where the checker ran",
                                              CountOf(latency.calls, "one-configuration call")),
                                  FormatTime},
                                 latency.calls > 0 ? std::optional(seconds) : std::nullopt,
                                 evidence.acceptance.LimitOf(key));
    Reason reason{fmt::format("The checker's {} latency is {}; it must be {}.", name, row.measured,
                              row.limit),
                  "Simplify the model, or measure on a quiet machine like the controller's."};
    return JudgedCriterion{std::move(row), std::move(reason)};
  };
  return {judge("LATENCY-MEAN", "mean", latency.mean, kMeanLatency),
          judge("LATENCY-P999", "99.9th percentile", latency.p999, kP999Latency),
          judge("LATENCY-WORST", "worst", latency.worst, kWorstLatency)};
}

}  // namespace

CriterionKind LatencyCriterion() {
  return {.ids = {"LATENCY"},
          .limits = {kMeanLatency, kP999Latency, kWorstLatency},
          .judge = JudgeLatency,
          .new_failure = NewFailure::kMayBeChance,
          .counts_misses = false};
}

}  // namespace nearmiss
