#pragma once

#include <nlohmann/json_fwd.hpp>
#include "reports/record/run_record.h"

namespace nearmiss {

struct MotionRecord {
  int unused = 0;
};
void to_json(nlohmann::json& json, const MotionRecord& record);
void from_json(const nlohmann::json& json, MotionRecord& record);

/// Rows of the requirements table, from the record alone. A row that fails gives a remedy.
[[nodiscard]] std::vector<JudgedCriterion> MotionCriteria(const RunRecord& record);

/// Adds to the object of summary.json.
void AddMotionSummary(const RunRecord& record, nlohmann::ordered_json& summary);

/// @throws std::runtime_error if a stored record's indices do not fit the rest.
void ValidateMotion(const RunRecord& record);

}  // namespace nearmiss
