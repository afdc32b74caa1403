// SPDX-License-Identifier: MIT
#pragma once

#include <cmath>
#include <memory>

#include "oracles/api/reading.h"

namespace nearmiss {

/// What a checker says beyond yes or no. A user's own may say nothing more, and then its distances
/// are NaN and its pairs kNone.
struct CheckerAbilities {
  bool flags_pairs = true;  ///< It flags every pair that alarms, so masked misses can be counted.
  bool uses_model = true;   ///< The bodies' `model` shapes are the ones that it checks.
  bool is_live = true;      ///< It answers any configuration, and not only recorded ones.
};

/// A checker under test. An instance serves one thread.
class Checker {
 public:
  virtual ~Checker() = default;

  /// Another instance, for another thread.
  [[nodiscard]] virtual std::unique_ptr<Checker> Clone() const = 0;

  /// Flags every pair that is not excluded and is within its margin. Distances above
  /// `distance_cap` may be given as `distance_cap`; alarms never depend on it.
  virtual void Check(Configurations q, double distance_cap, CheckerAnswers& answers) = 0;

  /// One pair's distance, uncapped, even if it is excluded. Infinite if a body has no model;
  /// NaN if the checker cannot say.
  [[nodiscard]] virtual PerEnvelope<double> PairDistance(std::span<const double> /*q*/,
                                                         int /*pair*/) {
    return {std::nan(""), std::nan("")};
  }

  [[nodiscard]] virtual CheckerAbilities abilities() const { return {}; }

  /// `PairDistance`, for a caller that has no use for distances of `floor` or less: in place of
  /// such a one, it may give an upper bound that is no more than `floor`, if that is quicker to
  /// find.
  [[nodiscard]] virtual PerEnvelope<double> PairDistanceAbove(std::span<const double> q, int pair,
                                                              double /*floor*/) {
    return PairDistance(q, pair);
  }
};

}  // namespace nearmiss
