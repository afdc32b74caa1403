#pragma once

#include <nlohmann/json_fwd.hpp>
#include "reports/record/run_record.h"

namespace nearmiss {

struct ProofRecord {
  int unused = 0;
};
void to_json(nlohmann::json& json, const ProofRecord& record);
void from_json(const nlohmann::json& json, ProofRecord& record);

/// Rows of the requirements table, from the record alone. A row that fails gives a remedy.
[[nodiscard]] std::vector<JudgedCriterion> ProofCriteria(const RunRecord& record);

/// Adds to the object of summary.json.
void AddProofSummary(const RunRecord& record, nlohmann::ordered_json& summary);

/// @throws std::runtime_error if a stored record's indices do not fit the rest.
void ValidateProof(const RunRecord& record);

}  // namespace nearmiss
