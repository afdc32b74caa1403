#include "harness/prove/prove.h"

namespace nearmiss {

void AddProof(const Rig&, RunRecord&) {}

}  // namespace nearmiss
