#pragma once

#include <optional>
#include <vector>

#include "model/io/campaign/robot_filter.h"
#include "model/io/campaign/robot_table.h"

namespace nearmiss {

/// The truth of a [[robot]] table that has `mjcf`.
[[nodiscard]] RobotDescription ReadMjcfTruth(const Setting& table, RobotSources& sources);

/// The tree of the result has no shapes for scenery, which is left to `AddMjcfScenery`.
[[nodiscard]] ModelDescription ReadMjcfModel(const Setting& file, const RobotDescription& truth);

/// Whether the link stands around the robot in an MJCF file, and so is an obstacle.
[[nodiscard]] bool IsScenery(const RobotDescription& robot, const LinkDescription& link);

/// The links at the top of the robot: its root, or that of each articulated tree of an MJCF file.
[[nodiscard]] std::vector<int> BaseLinks(const RobotDescription& robot);

/// Adds the robot's scenery to the cell, and its keyframes and contact rules to `extras`. It does
/// nothing unless the robot or its model is an MJCF file.
void AddMjcfScenery(const Setting& table, const MountedRobot& robot,
                    const std::optional<ModelDescription>& model, RobotExtras& extras, Cell& cell);

/// Adds the pairs that MuJoCo would skip, in whole or in part, and that no list of a robot's own
/// links can name. A body from another kind of file has MuJoCo's default masks.
void AddMjcfFilters(const std::vector<RobotExtras>& robots, const Cell& cell, PairFilter& filter);

}  // namespace nearmiss
