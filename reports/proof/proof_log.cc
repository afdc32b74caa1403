#include "reports/proof/proof_log.h"

namespace nearmiss {

void WriteProof(const RunRecord&, Hdf5File&) {}

}  // namespace nearmiss
