#pragma once

#include "reports/log/hdf5_file.h"

namespace nearmiss {

/// Writes the datasets under /search, if the record has any.
void WriteSearch(const PartRecord& record, Hdf5File& file);

}  // namespace nearmiss
