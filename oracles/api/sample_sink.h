#pragma once

#include <span>

#include "oracles/api/reading.h"

namespace nearmiss {

class Probe;

/// How a sample came about.
struct SampleTag {
  int swept_joint = kNone;
  bool at_boundary = false;  ///< An extra sample, just on one side of a change in the true verdict.
  double condition =
      std::numeric_limits<double>::quiet_NaN();  ///< Of a Jacobian, if it was sought.
};

/// What a sampler sees of the harness.
class SampleSink {
 public:
  virtual ~SampleSink() = default;

  /// Makes `q` a sample of the campaign, and returns whether it is a hazard. If it is off the
  /// cell's closed chain, it is moved there first, or else counted as unclosed.
  virtual PerEnvelope<bool> Take(std::span<const double> q, SampleTag tag) = 0;

  /// Asks the oracle without making a sample.
  [[nodiscard]] virtual bool IsHazard(std::span<const double> q, Envelope envelope) = 0;

  /// Counts a pose that was to be a sample, but for which the chain could not be closed.
  virtual void NoteUnclosed() {}

  /// For directed samplers; null if this sink cannot serve them.
  [[nodiscard]] virtual Probe* probe() { return nullptr; }
};

}  // namespace nearmiss
