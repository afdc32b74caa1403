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

CriterionRows JudgeSampleCount(const Evidence& evidence) {
  if (!evidence.IsAboutSamples()) return {};
  const RunRecord& record = evidence.record;
  const double least_samples = *evidence.acceptance.LimitOf(kFewestSamples);
  CriterionRows rows = {
      {AtLeast("SAMPLES", "Samples judged", record.Samples(), least_samples),
       {fmt::format("The run judged {}; it needs {}.", CountOf(record.Samples(), "sample"),
                    FormatWhole(least_samples)),
        "Draw more samples.",
        RandomSamplerLines(least_samples - static_cast<double>(record.Samples()))}}};

  const auto add = [&](Envelope envelope, const char* id, const char* text, const char* noun,
                       const LimitKey& key, std::int64_t (Counts::*count)() const) {
    const Counts& random = record.statistics.random_counts[envelope];
    const std::int64_t met = (record.statistics.counts[envelope].*count)();
    const double least = *evidence.acceptance.LimitOf(key);
    Reason reason{fmt::format("The run met {} ({}); it needs {}.", CountOf(met, noun),
                              Label(envelope), FormatWhole(least)),
                  "Sample where they are or, if the cell has no more, ask for fewer.",
                  fmt::format("[acceptance]\n{} = {}", key.name, met)};
    if ((random.*count)() > 0) {
      reason.remedy = "Draw more samples.";
      reason.campaign_lines = RandomSamplerLines(2 * least * static_cast<double>(random.Samples()) /
                                                 static_cast<double>((random.*count)()));
    }
    rows.push_back(
        {InEnvelope(AtLeast(id, text, met, least), envelope, record), std::move(reason)});
  };
  for (const Envelope envelope : kEnvelopes) {
    add(envelope, "HAZARDS", "Hazards met", "hazard", kFewestHazards, &Counts::Hazards);
    add(envelope, "CLEAR", "Clear samples met", "clear sample", kFewestClear, &Counts::Clear);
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
