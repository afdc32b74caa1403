#pragma once

#include <functional>
#include <vector>

#include "oracles/api/reading.h"
#include "samplers/random_stream.h"

namespace nearmiss {

/// Scores a batch. The event is a score of 0 or less, and lower scores should be nearer to it.
using Scorer = std::function<std::vector<double>(Configurations)>;

struct SubsetEstimate {
  double probability = 0;
  std::vector<std::vector<double>> events;  ///< Drawn from within the event; some may be equal.
};

/// One estimate of the probability that a uniform configuration is in the event. It is noisy, and
/// meant to be averaged over independent streams. It scores at most `evaluations` configurations,
/// which must be at least `particles`. With `admits`, the probability is among those that it
/// admits, and the others must score infinity.
[[nodiscard]] SubsetEstimate SimulateSubsets(
    const std::vector<Joint>& joints, int particles, std::int64_t evaluations, const Scorer& score,
    RandomStream& random, const std::function<bool(std::vector<double>)>& admits = {});

}  // namespace nearmiss
