#pragma once

#include <map>

#include "model/io/robot/kinematic_tree.h"
#include "model/io/robot/model_description.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// What a robot's model means for its pairs.
struct ModelEffects {
  struct OfBody {
    std::vector<std::string> carriers;  ///< The model's links whose shapes the body has.
    Buffers buffers;
  };
  std::map<int, OfBody> bodies;  ///< By index in the cell.
  ModelFilter filter;
};

void WarnOfOtherJoints(const RobotDescription& model, const RobotDescription& truth,
                       Inputs& inputs);

/// Gives the bodies of the campaign's last robot the shapes of `model`, matching links by name.
/// Shapes on a link without truth join the nearest rigidly connected body. Where the model's joints
/// put a link at a constant offset from its body, the shapes go there; any other difference is a
/// doubt. Whatever does not match gets a warning.
[[nodiscard]] ModelEffects AttachModel(const ModelDescription& model, const Setting& table,
                                       const MountedRobot& robot, Campaign& campaign);

/// The same for shapes alone, which move on the robot's joints whatever the model's are.
void AttachModel(const RobotDescription& model, const Place& named_at, const MountedRobot& robot,
                 Cell& cell, Inputs& inputs);

}  // namespace nearmiss
