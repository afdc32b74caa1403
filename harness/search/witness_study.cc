#include "harness/search/witness_study.h"

namespace nearmiss {

void StudyWitnesses(const Rig&, RunRecord&) {}

}  // namespace nearmiss
