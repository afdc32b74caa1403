#pragma once

#include "reports/record/json_types.h"

namespace nearmiss {

[[nodiscard]] inline Json BodiesOrNull(const CellRecord& cell, int pair) {
  return pair < 0 ? Json() : Json(cell.BodyNames(pair));
}

// The pieces of a part's object in summary.json.

/// Adds to its findings and samplers too.
void AddSearchSummary(const PartRecord& record, Json& summary);
void AddDesignSummary(const PartRecord& record, Json& summary);
[[nodiscard]] Json ScenariosJson(const MotionRecord& motion, const CellRecord& cell);
[[nodiscard]] Json ReasonsJson(const std::vector<Reason>& reasons);
/// The part must have a proof.
[[nodiscard]] Json WholeProof(const PartRecord& record);

// The pieces of the whole run's object.
void AddProofOfAllParts(const RunRecord& run, Json& summary);
/// The heading and the user's requirements, which are of the whole run.
void AddDocumentSummary(const RunRecord& run, Json& summary);

}  // namespace nearmiss
