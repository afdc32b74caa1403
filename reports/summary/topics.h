#pragma once

#include "reports/record/json_types.h"

namespace nearmiss {

// The pieces of a part's object in summary.json.

/// Adds to its findings and samplers too.
void AddSearchSummary(const PartRecord& record, nlohmann::ordered_json& summary);
void AddDesignSummary(const PartRecord& record, nlohmann::ordered_json& summary);
[[nodiscard]] nlohmann::ordered_json ScenariosJson(const MotionRecord& motion,
                                                   const CellRecord& cell);
[[nodiscard]] nlohmann::ordered_json ReasonsJson(const std::vector<Reason>& reasons);
/// The part must have a proof.
[[nodiscard]] nlohmann::ordered_json WholeProof(const PartRecord& record);

// The pieces of the whole run's object.
void AddProofOfAllParts(const RunRecord& run, nlohmann::ordered_json& summary);
/// The heading and the user's requirements, which are of the whole run.
void AddDocumentSummary(const RunRecord& run, nlohmann::ordered_json& summary);

}  // namespace nearmiss
