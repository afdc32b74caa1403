#include "harness/search/rig_probe.h"

namespace nearmiss {

RigProbe::RigProbe(const Rig&, exact::Oracle&, Checker&) {}
void RigProbe::Observe(std::span<const double>, const Truth&) {}
std::shared_ptr<const SearchNotes> RigProbe::EndUnit() { return nullptr; }

}  // namespace nearmiss
