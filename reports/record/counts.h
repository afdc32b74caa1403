#pragma once

#include <cstdint>
#include <optional>

namespace nearmiss {

/// The values are those of the log.
enum class Outcome : std::uint8_t {
  kTrueNegative,
  kTruePositive,
  kFalsePositive,
  kFalseNegative,
  kCheckerFailed,
};

[[nodiscard]] constexpr Outcome OutcomeOf(bool hazard, bool alarm) {
  if (hazard) return alarm ? Outcome::kTruePositive : Outcome::kFalseNegative;
  return alarm ? Outcome::kFalsePositive : Outcome::kTrueNegative;
}

/// A confusion matrix.
struct Counts {
  std::int64_t true_negatives = 0;
  std::int64_t true_positives = 0;
  std::int64_t false_positives = 0;
  std::int64_t false_negatives = 0;
  /// Among the true positives; for a single pair, among its false negatives.
  std::int64_t masked_misses = 0;
  /// Samples that the checker gave no usable answer to. They are in no other count.
  std::int64_t failures = 0;

  void Add(Outcome outcome, std::int64_t count = 1);
  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;

  [[nodiscard]] std::int64_t Hazards() const { return true_positives + false_negatives; }
  [[nodiscard]] std::int64_t Clear() const { return true_negatives + false_positives; }
  [[nodiscard]] std::int64_t Samples() const { return Hazards() + Clear() + failures; }
  /// FP / (FP + TN); empty without clear samples.
  [[nodiscard]] std::optional<double> FalsePositiveRate() const;
};

}  // namespace nearmiss
