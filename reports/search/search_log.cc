#include "reports/search/search_log.h"

namespace nearmiss {

void WriteSearch(const RunRecord&, Hdf5File&) {}

}  // namespace nearmiss
