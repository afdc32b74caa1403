#pragma once

#include "reports/record/json_types.h"

namespace nearmiss {

// Each adds to a part's object in summary.json, if the record has that topic.

/// Adds to its findings and samplers too.
void AddSearchSummary(const PartRecord& record, nlohmann::ordered_json& summary);
void AddDesignSummary(const PartRecord& record, nlohmann::ordered_json& summary);
void AddMotionSummary(const PartRecord& record, nlohmann::ordered_json& summary);
void AddProofSummary(const PartRecord& record, nlohmann::ordered_json& summary);

/// The same for the whole run's object.
void AddProofOfAllParts(const RunRecord& run, nlohmann::ordered_json& summary);
/// The heading and the user's requirements, which are of the whole run.
void AddDocumentSummary(const RunRecord& run, nlohmann::ordered_json& summary);

}  // namespace nearmiss
