#pragma once

#include "model/io/campaign/robot_table.h"

// What a model means for a cell whose pairs are known.

namespace nearmiss {

/// A body whose pairs are all of one kind keeps only the model for that kind.
void DropIdleModels(CellDraft& draft);

/// cuRobo and cuMotion check all links that their file does not list, even those that are no pair.
/// No run counts those alarms, so this measures them.
void ReportUnlistedLinks(const Setting& top, const RobotExtras& extras, int robot,
                         const Cell& cell);

}  // namespace nearmiss
