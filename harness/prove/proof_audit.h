#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/proof_record.h"

namespace nearmiss {

/// Spot-checks a proof by other means than made it. The auditor re-judges each witness, and
/// measures each pair that is proven apart where it was seen `nearest` and at random poses.
/// @throws exact::AuditFailure
void AuditProof(const PreparedCell& prepared, const ProofRecord& proof,
                const std::vector<std::vector<double>>& nearest);

/// The oracle measures true vertices of a body of `checked_cell()` against its model, and none may
/// exceed the `bound` on its protrusion. @throws exact::AuditFailure
void AuditProtrusion(const PreparedCell& prepared, std::size_t body, double bound);

}  // namespace nearmiss
