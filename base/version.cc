#include "base/version.h"

namespace nearmiss {

const char* Version() { return NEARMISS_VERSION; }

}  // namespace nearmiss
