#pragma once

#include <map>

#include "model/geometry/link_spheres.h"
#include "model/io/campaign/cell_draft.h"
#include "model/io/robot/kinematic_tree.h"
#include "model/io/robot/model_description.h"

namespace nearmiss {

/// What a robot's model means for its pairs.
struct ModelEffects {
  struct OfBody {
    /// The model's links whose shapes the body has against the robot's own links, and against all
    /// else.
    std::vector<std::string> carriers;
    std::vector<std::string> world_carriers;
    Buffers buffers;
  };
  std::map<int, OfBody> bodies;  ///< By index in the cell.
  ModelFilter filter;
  /// By link: its shapes against the robot's own links, with all their buffer.
  std::map<std::string, LinkSpheres> spheres;
  /// For each link L of the model, the body B that has its shapes, and X_BL.
  std::map<std::string, std::pair<int, Eigen::Isometry3d>> placed;
};

void WarnOfOtherJoints(const RobotDescription& model, const RobotDescription& truth,
                       Inputs& inputs);

/// Gives the bodies of the campaign's last robot the shapes of `model`, matching links by name.
/// Shapes on a link without truth join the nearest rigidly connected body. Where the model's joints
/// put a link at a constant offset from its body, the shapes go there; any other difference is a
/// doubt. Whatever does not match gets a warning.
[[nodiscard]] ModelEffects AttachModel(const ModelDescription& model, const Setting& table,
                                       const MountedRobot& robot, CellDraft& draft);

}  // namespace nearmiss
