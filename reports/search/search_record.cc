#include "reports/search/search_record.h"

#include "reports/record/json_types.h"

namespace nearmiss {

NEARMISS_JSON(WitnessStudy, unused)
NEARMISS_JSON(SearchRecord, unused)
std::vector<JudgedCriterion> SearchCriteria(const RunRecord&) { return {}; }
void AddSearchSummary(const RunRecord&, nlohmann::ordered_json&) {}
void ValidateSearch(const RunRecord&) {}

}  // namespace nearmiss
