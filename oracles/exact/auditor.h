#pragma once

#include <memory>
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
// and nothing of its geometry code. Both calls may run on many threads, and throw AuditFailure.

/// Checks every pair's verdict in both envelopes, both least distances, and their pairs.
void Audit(const ExactCell& exact_cell, std::span<const double> q, const Truth& claim,
           double distance_cap);

/// Checks one pair's verdicts and distance.
void AuditPair(const ExactCell& exact_cell, std::span<const double> q, int pair,
               const PairTruth& claim);

}  // namespace nearmiss::exact
