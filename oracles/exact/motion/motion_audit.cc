#include "oracles/exact/motion/motion_audit.h"

#include <algorithm>
#include <cmath>

#include "oracles/exact/auditor.h"
#include "oracles/exact/motion/posed_pairs.h"

namespace nearmiss::exact {

void MotionAudit::CheckFindings() const {
  std::vector<double> q;
  for (const Envelope envelope : kEnvelopes) {
    const MotionTruth& truth = truths_[envelope];
    if (truth.contact) {
      DistanceClaim claim{truth.contact_pair};
      claim.within[envelope] = limits_[truth.contact_pair];
      path_.At(*truth.contact, q);
      AuditDistances(exact_cell_, q, {&claim, 1});
    }
    if (truth.least_pair != kNone) {
      DistanceClaim claim{truth.least_pair};
      claim.beyond[envelope] = truth.least - kMeasuringError;
      claim.within[envelope] = truth.least + kMeasuringError;
      path_.At(truth.least_time, q);
      AuditDistances(exact_cell_, q, {&claim, 1});
    }
  }
}

void MotionAudit::CheckInstant(double share) const {
  const double time = std::lerp(path_.times.front(), path_.times.back(), share);
  std::vector<DistanceClaim> claims;
  for (int pair = 0; pair < std::ssize(limits_); ++pair) {
    if (limits_[pair] < 0) continue;
    DistanceClaim& claim = claims.emplace_back(DistanceClaim{pair});
    for (const Envelope envelope : kEnvelopes) {
      const MotionTruth& truth = truths_[envelope];
      double& beyond = claim.beyond[envelope];
      if (std::isfinite(truth.least_bound)) beyond = truth.least_bound - kMeasuringError;
      if (time < truth.clear_until.value_or(kInfinity)) beyond = std::max(beyond, limits_[pair]);
    }
  }
  std::vector<double> q;
  path_.At(time, q);
  AuditDistances(exact_cell_, q, claims);
}

}  // namespace nearmiss::exact
