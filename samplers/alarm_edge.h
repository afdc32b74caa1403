#pragma once

#include "samplers/counted_sampler.h"

namespace nearmiss {

/// Whether answer `i` warns of the pair. From a checker that names no pairs, any alarm does. A
/// failure counts as a warning, so that searches do not take it for a miss.
[[nodiscard]] bool WarnsOf(const CheckerAnswers& answers, std::size_t i, Envelope envelope,
                           int pair, const CheckerAbilities& abilities);

/// Where a checker starts to warn of a pair, along a line of configurations.
struct AlarmEdge {
  double quiet = 0;  ///< Metres along the line; it is the further out.
  double warning = 0;
};

/// Finds the edge nearest to `q` on the line `q + t * outward`, from yes and no alone, in a few
/// batches. Each of the `refinements` narrows it eightfold. A side that was not found within some
/// tenths of a metre is infinite.
[[nodiscard]] AlarmEdge FindAlarmEdge(const Cell& cell, Checker& checker, int pair,
                                      Envelope envelope, const JointValues& q,
                                      const JointValues& outward, int refinements);

}  // namespace nearmiss
