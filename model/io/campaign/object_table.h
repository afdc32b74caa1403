#pragma once

#include "model/io/campaign/cell_draft.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/setting.h"

namespace nearmiss {

/// Adds the body of one [[obstacle]] table, or those of its .scene file, to the campaign's cell.
void ReadObstacle(const Setting& table, CellDraft& draft);

/// Adds the body of one [[payload]] table and, if it is free, its six joints.
void ReadPayload(const Setting& table, const std::vector<RobotExtras>& robots, CellDraft& draft);

/// Primitives are their own model, and meshes get a fitted one.
void GiveOwnModel(Body& body);

}  // namespace nearmiss
