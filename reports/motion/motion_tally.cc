#include "reports/motion/motion_tally.h"

namespace nearmiss {

MotionTally::MotionTally(const Campaign&, const RunRecord&) {}
MotionTally::MotionTally(std::string_view, const RunRecord&) {}
void MotionTally::Add(const MotionUnit&) {}
std::string MotionTally::Save() const { return {}; }
void MotionTally::Merge(std::string_view) {}
void MotionTally::Finish(RunRecord&) const {}

}  // namespace nearmiss
