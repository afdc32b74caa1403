#pragma once

#include <cstdint>

namespace nearmiss {

constexpr double kConfidence = 0.95;

/// The one-sided Clopper-Pearson bound, at kConfidence, on the probability of an event that
/// happened in `events` of `trials` independent trials. It is 1 without trials.
[[nodiscard]] double ProbabilityUpperBound(std::int64_t events, std::int64_t trials);

/// Fisher's exact test, one-sided: the probability, if both samples share one rate, that the second
/// has this many of the events or more.
[[nodiscard]] double RateRoseP(std::int64_t events_before, std::int64_t trials_before,
                               std::int64_t events_after, std::int64_t trials_after);

}  // namespace nearmiss
