#include "reports/motion/motion_log.h"

namespace nearmiss {

void WriteMotion(const RunRecord&, Hdf5File&) {}

}  // namespace nearmiss
