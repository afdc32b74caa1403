#pragma once

#include <span>
#include <stdexcept>

#include "oracles/api/truth.h"

namespace nearmiss::exact {

struct ExactCell;

/// The oracle and its auditor disagree, so no result of the run can be trusted.
class AuditFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The auditor re-judges the oracle's claims slowly and plainly. It takes the oracle's poses and δ,
// and nothing of its geometry code. Each call may run on many threads, and throws AuditFailure.

/// Checks every pair's verdict in both envelopes, both least distances, and their pairs.
void Audit(const ExactCell& exact_cell, std::span<const double> q, const Truth& claim,
           double distance_cap);

/// Checks one pair's verdicts and distance.
void AuditPair(const ExactCell& exact_cell, std::span<const double> q, int pair,
               const PairTruth& claim);

/// That beyond < d <= within for one pair, and the same of d − δ in the worst case.
struct DistanceClaim {
  int pair = 0;
  PerEnvelope<double> beyond = {-kInfinity, -kInfinity};
  PerEnvelope<double> within = {kInfinity, kInfinity};
};
void AuditDistances(const ExactCell& exact_cell, std::span<const double> q,
                    std::span<const DistanceClaim> claims);

}  // namespace nearmiss::exact
