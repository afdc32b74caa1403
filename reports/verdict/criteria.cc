#include "reports/verdict/criteria.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.h"
#include "reports/record/confidence.h"
#include "reports/verdict/words.h"

namespace nearmiss {
namespace {

using Format = std::string (*)(double);

std::string Whole(double count) { return FormatCount(std::llround(count)); }

std::string RandomSampler(double count) {
  return fmt::format("[[sampler]]\nkind = \"random\"\ncount = {:.0f}", std::ceil(count));
}

/// Compares a measured value with its limit. With a limit and no value, it is inconclusive.
Criterion Compare(Criterion row, std::optional<double> measured, std::optional<double> limit,
                  Format format) {
  row.limit_value = limit;
  row.measured_value = measured;
  row.limit = limit ? (row.is_minimum ? "at least " : "at most ") + format(*limit) : "none set";
  row.measured = measured ? format(*measured) : "not measured";
  if (!limit) {
    row.result = Result::kNoLimit;
  } else if (!measured) {
    row.result = Result::kInconclusive;
  } else if (row.is_minimum) {
    row.result = *measured >= *limit ? Result::kPassed : Result::kInconclusive;
  } else {
    row.result = *measured <= *limit ? Result::kPassed : Result::kFailed;
  }
  return row;
}

class Judge {
 public:
  Judge(const RunRecord& record, const AcceptanceSettings& acceptance)
      : record_(record), statistics_(record.statistics), acceptance_(acceptance) {}

  std::vector<JudgedCriterion> Run(const PerEnvelope<Counts>& waived) {
    // A campaign of scenarios alone asks nothing about configurations, unless it sets a limit.
    const bool samples = !statistics_.samplers.empty() || !record_.motion;
    if (samples) {
      Failures();
      for (const Envelope envelope : kEnvelopes) Misses(envelope, waived[envelope]);
      for (const Envelope envelope : kEnvelopes) MaskedMisses(envelope, waived[envelope]);
    }
    for (const Envelope envelope : kEnvelopes) MissProbability(envelope);
    FalseAlarms();
    Overstatement();
    if (samples) {
      Samples();
      for (const Envelope envelope : kEnvelopes) Evidence(envelope);
    }
    Latencies();
    GroundTest();
    return std::move(rows_);
  }

 private:
  /// Adds a row that each envelope has.
  void Add(Envelope envelope, Criterion row, Reason reason) {
    row.id += envelope == kNominal ? "-N" : "-W";
    row.requirement += fmt::format(", {}", Label(envelope));
    if (envelope == kWorstCase && !record_.worst_case_assessed) {
      row.result = Result::kNotAssessed;
      row.measured = "no deflection given";
      row.measured_value.reset();
    }
    rows_.push_back({std::move(row), std::move(reason)});
  }

  static Criterion Row(std::string id, std::string requirement, std::string method,
                       bool is_minimum = false) {
    Criterion row;
    row.id = std::move(id);
    row.requirement = std::move(requirement);
    row.method = std::move(method);
    row.is_minimum = is_minimum;
    return row;
  }

  static Criterion CountRow(Criterion row, std::int64_t count, std::int64_t waived,
                            std::int64_t limit) {
    row = Compare(std::move(row), count - waived, limit, Whole);
    if (waived > 0) row.measured += fmt::format(", and {} waived", FormatCount(waived));
    return row;
  }

  void Misses(Envelope envelope, const Counts& waived) {
    const Counts& counts = statistics_.counts[envelope];
    Add(envelope,
        CountRow(
            Row("MISS", "Hazards that raise no alarm", "Every sample, against the exact oracle"),
            counts.false_negatives, waived.false_negatives, acceptance_.max_false_negatives),
        {fmt::format("The checker missed {} of {} ({}); the limit is {}.",
                     FormatCount(counts.false_negatives - waived.false_negatives),
                     CountOf(counts.Hazards(), "hazard"), Label(envelope),
                     FormatCount(acceptance_.max_false_negatives)),
         ""});
  }

  void Failures() {
    const auto finding = std::ranges::find(record_.findings, Cause::kFailure, &Finding::cause);
    std::int64_t failures = statistics_.counts[kNominal].failures;
    Reason reason;
    if (finding != record_.findings.end()) {
      failures = std::max<std::int64_t>(failures, 1);
      reason = {
          fmt::format("The checker gave no usable answer {}. There it {}.", WhereItFailed(*finding),
                      FailureInBrief(*finding)),
          fmt::format("Fix the checker; replaying {} prints the configuration and its stderr.",
                      finding->id)};
    }
    rows_.push_back({CountRow(Row("ANSWER", "Samples with no usable answer",
                                  "Crashes, hangs and nonsense, in every sample"),
                              failures, 0, 0),
                     std::move(reason)});
  }

  void GroundTest() {
    const std::vector<MeasuredClearance>& all = record_.measurements;
    if (all.empty()) return;
    const auto beyond_doubt = [](const MeasuredClearance& m) { return m.Excess() - m.uncertainty; };
    const MeasuredClearance& surest = *std::ranges::max_element(all, {}, beyond_doubt);
    const bool fails = IsOutside(surest, surest.uncertainty);
    const MeasuredClearance& worst =
        fails ? surest : *std::ranges::max_element(all, {}, &MeasuredClearance::Excess);
    const auto outside =
        std::ranges::count_if(all, [](const MeasuredClearance& m) { return IsOutside(m); });
    Criterion row = CountRow(Row("GROUND", "Measured clearances outside the deflection envelope",
                                 fmt::format("{} against the true distance, plus or minus δ",
                                             CountOf(std::ssize(all), "measurement"))),
                             outside, 0, 0);
    if (outside > 0 && !fails) row.result = Result::kInconclusive;
    rows_.push_back(
        {std::move(row),
         {fmt::format(
              "{} of {} {} outside the envelope. At {}, {} are {} apart, where it allows {} ± {}.",
              FormatCount(outside), CountOf(std::ssize(all), "measured clearance"),
              outside == 1 ? "lies" : "lie", worst.place, PairLabel(record_.cell, worst.pair),
              FormatLength(worst.measured), FormatLength(worst.distance),
              FormatLength(worst.deflection)),
          fmt::format("Widen the deflection terms by {} there, or {}.",
                      FormatLength(worst.Excess()),
                      fails ? "correct the geometry" : "measure more finely")}});
  }

  void MaskedMisses(Envelope envelope, const Counts& waived) {
    const std::int64_t masked = statistics_.counts[envelope].masked_misses;
    Criterion row = CountRow(Row("MASK", "Alarms that leave a hazardous pair unflagged",
                                 "Every pair of every sample, against the exact oracle"),
                             masked, waived.masked_misses, acceptance_.max_masked_misses);
    if (!record_.counts_masked) {
      row.result = Result::kNotAssessed;
      row.measured = "the checker does not name all its pairs";
      row.measured_value.reset();
    }
    Add(envelope, std::move(row),
        {fmt::format("In {} ({}), one pair's alarm masked another pair's miss; the limit is {}.",
                     CountOf(masked - waived.masked_misses, "sample"), Label(envelope),
                     FormatCount(acceptance_.max_masked_misses)),
         ""});
  }

  void MissProbability(Envelope envelope) {
    const Counts& random = statistics_.random_counts[envelope];
    const std::optional<double> limit = acceptance_.max_miss_probability;
    std::optional<double> bound;
    if (random.Samples() > 0)
      bound = ProbabilityUpperBound(random.false_negatives, random.Samples());
    Criterion row = Compare(Row("PROB", "Probability that a uniform configuration is a miss",
                                "One-sided 95% Clopper-Pearson bound, from the random samples"),
                            bound, limit, FormatProbability);
    Reason reason{fmt::format("The bound on the miss probability ({}) is {}; it must be {}.",
                              Label(envelope), row.measured, row.limit),
                  ""};
    const double expected = limit.value_or(0) * static_cast<double>(random.Samples());
    // If the misses seen are within the limit, it is only the evidence that falls short.
    if (limit && row.result != Result::kPassed &&
        static_cast<double>(random.false_negatives) <= expected) {
      row.result = Result::kInconclusive;
      reason.remedy = *limit > 0
                          ? "Draw more random samples."
                          : "No number of samples shows a probability of 0; raise the limit.";
      const double needed = -std::log(1 - kConfidence) / *limit;
      if (*limit > 0) {
        reason.campaign_lines = RandomSampler(std::max(
            needed, 4.0 * static_cast<double>(random.Samples() *
                                              std::min<std::int64_t>(random.false_negatives, 1))));
      }
    }
    Add(envelope, std::move(row), std::move(reason));
  }

  void FalseAlarms() {
    const Counts& random = statistics_.random_counts[kNominal];
    const std::optional<double> rate = random.FalsePositiveRate();
    Criterion row = Compare(
        Row("ALARM", "False-positive rate, nominal", "FP / (FP + TN) over the random samples"),
        rate, acceptance_.max_false_positive_rate, FormatShare);
    if (rate && statistics_.alarms_inside_margin > 0) {
      const double inside = static_cast<double>(statistics_.alarms_inside_margin) /
                            static_cast<double>(random.Clear());
      row.measured += fmt::format(" ({} inside the declared margin, {} beyond it)",
                                  FormatShare(inside), FormatShare(*rate - inside));
    }
    Reason reason{
        fmt::format("The false-positive rate is {}; it must be {}.", row.measured, row.limit),
        "Tighten the model or the margin of the pairs with the most false alarms."};
    if (!rate) {
      reason = {"No clear random sample was drawn, so the false-positive rate is unknown.",
                "Draw random samples.", RandomSampler(RandomSettings{}.count)};
    }
    rows_.push_back({std::move(row), std::move(reason)});
  }

  void Overstatement() {
    std::optional<double> excess = statistics_.overstatement;
    if (excess) excess = std::max(*excess, 0.0);
    Criterion row =
        Compare(Row("DIST", "Most by which the checker overstates a distance",
                    "Nominal least distance, in every sample whose true one is below the cap"),
                excess, acceptance_.max_overstatement, FormatLength);
    Reason reason{fmt::format("The checker overstated a distance by {}; it may do so by {}.",
                              row.measured, row.limit),
                  "Make the model enclose the truth, and check the pairs that it excludes."};
    if (!excess && record_.Samples() > 0 && statistics_.margin_curves[kNominal].margins.empty()) {
      reason = {"The checker gives no distances, so no overstatement could be measured.",
                "Have it answer with distances, or remove the limit."};
    } else if (!excess) {
      reason = {"No true distance was below the cap, so no overstatement could be measured.",
                "Raise the cap.", "[oracle]\ndistance_cap = \"100 mm\""};
    }
    rows_.push_back({std::move(row), std::move(reason)});
  }

  void Samples() {
    const auto least = static_cast<double>(acceptance_.min_samples);
    rows_.push_back(
        {Compare(Row("SAMPLES", "Samples judged", "Count, over all samplers", true),
                 record_.Samples(), least, Whole),
         {fmt::format("The run judged {}; it needs {}.", CountOf(record_.Samples(), "sample"),
                      Whole(least)),
          "Draw more samples.", RandomSampler(least - static_cast<double>(record_.Samples()))}});
  }

  void Evidence(Envelope envelope) {
    const Counts& counts = statistics_.counts[envelope];
    const Counts& random = statistics_.random_counts[envelope];
    const auto add = [&](Criterion row, const char* noun, const char* key, std::int64_t least,
                         std::int64_t (Counts::*count)() const) {
      Reason reason{
          fmt::format("The run met {} ({}); it needs {}.", CountOf((counts.*count)(), noun),
                      Label(envelope), FormatCount(least)),
          "Sample where they are or, if the cell has no more, ask for fewer.",
          fmt::format("[acceptance]\n{} = {}", key, (counts.*count)())};
      if ((random.*count)() > 0) {
        reason.remedy = "Draw more samples.";
        reason.campaign_lines =
            RandomSampler(2.0 * static_cast<double>(least) * static_cast<double>(random.Samples()) /
                          static_cast<double>((random.*count)()));
      }
      Add(envelope, Compare(std::move(row), (counts.*count)(), least, Whole), std::move(reason));
    };
    add(Row("HAZARDS", "Hazards met", "Count, over all samplers", true), "hazard", "min_hazards",
        acceptance_.min_hazards, &Counts::Hazards);
    add(Row("CLEAR", "Clear samples met", "Count, over all samplers", true), "clear sample",
        "min_clear_samples", acceptance_.min_clear_samples, &Counts::Clear);
  }

  void Latencies() {
    const Latency& latency = statistics_.latency;
    const auto add = [&](const char* id, const char* name, double seconds,
                         std::optional<double> limit) {
      Criterion row =
          Compare(Row(id, fmt::format("Checker latency, {}", name),
                      fmt::format("Wall time of {}, where the checker ran",
                                  CountOf(latency.calls, "one-configuration call"))),
                  latency.calls > 0 ? std::optional(seconds) : std::nullopt, limit, FormatTime);
      Reason reason{fmt::format("The checker's {} latency is {}; it must be {}.", name,
                                row.measured, row.limit),
                    "Simplify the model, or measure on a quiet machine like the controller's."};
      rows_.push_back({std::move(row), std::move(reason)});
    };
    add("LATENCY-MEAN", "mean", latency.mean, acceptance_.max_mean_latency);
    add("LATENCY-P999", "99.9th percentile", latency.p999, acceptance_.max_p999_latency);
    add("LATENCY-WORST", "worst", latency.worst, acceptance_.max_worst_latency);
  }

  const RunRecord& record_;
  const Statistics& statistics_;
  const AcceptanceSettings& acceptance_;
  std::vector<JudgedCriterion> rows_;
};

}  // namespace

std::vector<JudgedCriterion> JudgeCriteria(const RunRecord& record,
                                           const AcceptanceSettings& acceptance,
                                           const PerEnvelope<Counts>& waived) {
  return Judge(record, acceptance).Run(waived);
}

}  // namespace nearmiss
