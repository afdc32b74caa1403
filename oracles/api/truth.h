#pragma once

#include "oracles/api/reading.h"

namespace nearmiss {

/// A pair that is a hazard in the worst case, and perhaps nominally too.
struct Hazard {
  int pair = kNone;
  bool nominal = false;
  double deflection = 0;  ///< Its δ.

  [[nodiscard]] bool In(Envelope envelope) const { return nominal || envelope == kWorstCase; }
};

/// The oracle's judgement of one configuration.
struct Truth {
  PerEnvelope<Reading> readings;
  std::vector<Hazard> hazards;  ///< Sorted by pair.
};

/// The oracle's measurement of one pair (A, B).
struct PairTruth {
  double distance = 0;  ///< 0 exactly when the bodies touch or overlap.
  double deflection = 0;
  PerEnvelope<bool> hazard{};
  Eigen::Vector3d p_WA = Eigen::Vector3d::Zero();  ///< Nearest points; in contact, a common one.
  Eigen::Vector3d p_WB = Eigen::Vector3d::Zero();
};

}  // namespace nearmiss
