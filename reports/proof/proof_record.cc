#include "reports/proof/proof_record.h"

#include "reports/record/json_types.h"

namespace nearmiss {

NEARMISS_JSON(ProofRecord, unused)
std::vector<JudgedCriterion> ProofCriteria(const RunRecord&) { return {}; }
void AddProofSummary(const RunRecord&, nlohmann::ordered_json&) {}
void ValidateProof(const RunRecord&) {}

}  // namespace nearmiss
