#pragma once

#include <span>
#include <vector>

#include "oracles/api/checker.h"
#include "oracles/api/truth.h"

namespace nearmiss {

/// An alarm without a hazard.
struct FalseAlarm {
  int pair = kNone;
  double gap = 0;  ///< The pair's true distance, less its clearance, and less δ in the worst case.
  std::vector<double> q;
};

/// What a directed sampler may ask of the oracle and the checker. Asking makes no sample.
class Probe {
 public:
  virtual ~Probe() = default;

  // Each of these three is one oracle query, as is each sample taken.

  /// One pair, without a cap.
  [[nodiscard]] virtual PairTruth Measure(std::span<const double> q, int pair) = 0;
  [[nodiscard]] virtual bool IsHazard(std::span<const double> q, Envelope envelope) = 0;
  /// The nearest pair of all, without a cap.
  [[nodiscard]] virtual Reading Nearest(std::span<const double> q, Envelope envelope) = 0;

  /// Some hazard on the straight line between two configurations, whose `steps` all ended clear.
  [[nodiscard]] virtual std::optional<std::vector<double>> HazardBetween(
      std::span<const double> from, std::span<const double> to, Envelope envelope,
      std::int64_t steps) = 0;

  /// The unit's oracle queries so far.
  [[nodiscard]] virtual std::int64_t queries() const = 0;

  /// The checker under test. A sampler that uses it must say so, in its traits.
  [[nodiscard]] virtual Checker& checker() = 0;

  /// From the nearest point of a body's model to point P, in the body's frame; zero if P is inside.
  /// The body must have a model and be in a pair.
  [[nodiscard]] virtual Eigen::Vector3d OutOfModel(int body, const Eigen::Vector3d& p_BP) = 0;

  /// The widest of these goes into the record.
  virtual void NoteFalseAlarm(Envelope envelope, FalseAlarm alarm) = 0;
  /// The unit's own, independent estimate of a probability.
  virtual void NoteEstimate(double probability) = 0;
};

}  // namespace nearmiss
