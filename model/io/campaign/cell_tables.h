#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Reads the robots, obstacles, payloads, pairs and poses. Bodies that are marked `fitted` have no
/// model yet.
void ReadCell(const Setting& top, CellDraft& draft);

}  // namespace nearmiss
