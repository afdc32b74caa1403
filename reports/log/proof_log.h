#pragma once

#include "reports/log/hdf5_file.h"

namespace nearmiss {

/// Writes the datasets under /proof, if the record has any.
void WriteProof(const PartRecord& record, Hdf5File& file);

}  // namespace nearmiss
