#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Fills the cell's pairs and allowed pairs from its tree, the robots' SRDF files, the [pairs]
/// table and the margins in [checker].
void ReadPairs(const Setting& top, const std::vector<RobotExtras>& robots, CellDraft& draft);

/// Moves the entries of the `[[pairs.also]]` tables into the lists of `[pairs]`. TOML allows one
/// `[pairs]` in a file, so the lines that we print for pasting have that other form.
void JoinPairLists(Node& document, Inputs& inputs);

}  // namespace nearmiss
