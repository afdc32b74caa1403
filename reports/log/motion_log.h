#pragma once

#include "reports/log/hdf5_file.h"

namespace nearmiss {

/// Writes the datasets under /motion, if the record has any.
void WriteMotion(const PartRecord& record, Hdf5File& file);

}  // namespace nearmiss
