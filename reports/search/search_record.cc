#include "reports/search/search_record.h"

#include "reports/record/json_types.h"

namespace nearmiss {

NEARMISS_JSON(WitnessStudy, bound_only)
NEARMISS_JSON(SearchRecord, unused)
bool IsShownByBoundOnly(const Finding& finding) {
  return finding.study && finding.study->bound_only;
}
std::vector<JudgedCriterion> SearchCriteria(const RunRecord&) { return {}; }
void AddSearchSummary(const RunRecord&, nlohmann::ordered_json&) {}
void ValidateSearch(const RunRecord&) {}

}  // namespace nearmiss
