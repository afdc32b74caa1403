#include "harness/scenario/scenarios.h"

namespace nearmiss {

Scenarios::Scenarios(const Rig&) {}
std::int64_t Scenarios::units() const { return 0; }
std::vector<std::string> Scenarios::warnings() const { return {}; }
std::shared_ptr<const MotionUnit> Scenarios::Run(std::int64_t) const { return nullptr; }
std::vector<std::string> MotionWitnessIds(const RunRecord&) { return {}; }
MotionReplay ReplayMotions(const Rig&, const RunRecord&, const std::vector<std::string>&) {
  return {};
}

}  // namespace nearmiss
