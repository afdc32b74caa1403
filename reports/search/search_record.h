#pragma once

#include <nlohmann/json_fwd.hpp>
#include "reports/record/run_record.h"

namespace nearmiss {

struct WitnessStudy {
  bool bound_only = false;
};
void to_json(nlohmann::json& json, const WitnessStudy& study);
void from_json(const nlohmann::json& json, WitnessStudy& study);

struct SearchRecord {
  int unused = 0;
};
void to_json(nlohmann::json& json, const SearchRecord& record);
void from_json(const nlohmann::json& json, SearchRecord& record);

/// Whether the finding was studied, and no actual deflection was found that produces its contact.
[[nodiscard]] bool IsShownByBoundOnly(const Finding& finding);

/// Rows of the requirements table, from the record alone. A row that fails gives a remedy.
[[nodiscard]] std::vector<JudgedCriterion> SearchCriteria(const RunRecord& record);

/// Adds to the object of summary.json.
void AddSearchSummary(const RunRecord& record, nlohmann::ordered_json& summary);

/// @throws std::runtime_error if a stored record's indices do not fit the rest.
void ValidateSearch(const RunRecord& record);

}  // namespace nearmiss
