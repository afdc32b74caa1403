#pragma once

#include "reports/record/proof_record.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// The verdict on one part, from its evidence, criteria and assumptions alone. It is `accepted`
/// only if no criterion fails and nothing is in doubt. An older log has not kept all of those, so
/// its verdict is the worst that its stored rows and reasons show.
[[nodiscard]] Assessment Assess(const PartRecord& part);

/// Stores that assessment in the part, and marks its waived findings.
void Conclude(PartRecord& part);

/// The worst of the parts' verdicts.
[[nodiscard]] Verdict VerdictOf(const RunRecord& run);

/// Those of every part, the worst part's first. One that all parts share is given once.
[[nodiscard]] std::vector<Reason> ReasonsOf(const RunRecord& run);

/// Why it is not proven, the most important first.
[[nodiscard]] std::vector<Reason> ProofReasons(const ProofRecord& proof, const CellRecord& cell,
                                               const Assumptions& assumptions);

}  // namespace nearmiss
