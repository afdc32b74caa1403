#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracles/api/envelope.h"
#include "reports/record/counts.h"
#include "reports/record/verdict.h"

// What `nearmiss study` found. In the code it is a *variation*, since a *study* is of a witness.

namespace nearmiss {

/// One checker in one phase, at one value.
struct VariedPart {
  std::string phase;
  std::string checker;
  std::string name;  ///< Both in words; empty if the campaign has one part.
  bool counts_masked = true;
  bool worst_case_assessed = false;
  PerEnvelope<Counts> counts = {};         ///< Of the samplers that ignore the checker.
  PerEnvelope<Counts> random_counts = {};  ///< Of those, the uniform ones.
  bool has_steered_samplers = false;
  /// Of the samplers that steer by the checker; empty if they did not run.
  std::optional<PerEnvelope<Counts>> steered_counts = {};
};

struct VariedValue {
  std::string value;  ///< As the user wrote it.
  Verdict verdict = Verdict::kInconclusive;
  std::string reason;  ///< The first against it; empty if it is accepted.
  std::vector<VariedPart> parts;

  /// The sum of `counts` over the parts.
  [[nodiscard]] Counts Total(Envelope envelope) const;
  /// Over the random samples of all parts or, if none is clear, over `Total`.
  [[nodiscard]] std::optional<double> FalseAlarmRate(Envelope envelope) const;
};

struct VariationRecord {
  std::string name;
  std::string key;
  std::vector<std::string> subjects;  ///< The different ones among the values and parts.
  std::vector<VariedValue> values;    ///< In the user's order.
  std::optional<std::size_t> best;
  /// Those that the oracle judged for the samplers that ignore the checker, for all values.
  std::int64_t oracle_samples = 0;
  bool shares_all_samples = false;
  std::string stop_reason;  ///< Empty if it finished, or reached its time limit.
  bool time_limited = false;
};

/// The values' indices from the best to the worst, whatever their verdicts: by the nominal rate of
/// false alarms, then by that of the worst case, and then in the user's order.
[[nodiscard]] std::vector<std::size_t> RankByFalseAlarms(const std::vector<VariedValue>& values);

}  // namespace nearmiss
