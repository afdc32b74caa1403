#pragma once

#include <span>

#include "oracles/exact/motion/continuous_oracle.h"

namespace nearmiss::exact {

/// Has the auditor re-judge what the continuous oracle said of a whole path, in both envelopes.
/// Each check throws AuditFailure if it disagrees.
class MotionAudit {
 public:
  /// `limits` are those of the question, one for each pair. All must outlive this.
  MotionAudit(const ContinuousOracle& oracle, const JointPath& path, std::span<const double> limits,
              const PerEnvelope<MotionTruth>& truths)
      : exact_cell_(oracle.exact_cell()), path_(path), limits_(limits), truths_(truths) {}

  /// Each contact is one, and each least distance is that of its pair at its time.
  void CheckFindings() const;

  /// At this share of the path's time, no pair is below the bound on the least distance, and none
  /// is a hazard if that is before the time up to which it is clear.
  void CheckInstant(double share) const;

 private:
  const ExactCell& exact_cell_;
  const JointPath& path_;
  std::span<const double> limits_;
  const PerEnvelope<MotionTruth>& truths_;
};

}  // namespace nearmiss::exact
