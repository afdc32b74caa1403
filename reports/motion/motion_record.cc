#include "reports/motion/motion_record.h"

#include "reports/record/json_types.h"

namespace nearmiss {

NEARMISS_JSON(MotionRecord, unused)
std::vector<JudgedCriterion> MotionCriteria(const RunRecord&) { return {}; }
void AddMotionSummary(const RunRecord&, nlohmann::ordered_json& summary) {
  summary["scenarios"] = nlohmann::ordered_json::array();
}
void ValidateMotion(const RunRecord&) {}

}  // namespace nearmiss
