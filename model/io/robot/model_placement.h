#pragma once

#include <vector>

#include "model/io/robot/kinematic_tree.h"
#include "model/io/robot/model_description.h"

namespace nearmiss {

/// Moves a robot and its model side by side, each on its own joints, through a fixed spread of
/// configurations.
class SideBySide {
 public:
  SideBySide(const ModelDescription& model, const MountedRobot& robot, const Cell& cell);

  /// For each configuration, the pose of the model's link L in the robot's link B.
  [[nodiscard]] std::vector<Eigen::Isometry3d> X_BL(int robot_link, int model_link) const;

 private:
  std::vector<std::vector<Eigen::Isometry3d>> X_RB_;  ///< R is the robot's mount.
  std::vector<std::vector<Eigen::Isometry3d>> X_RL_;
};

/// No point of `shapes` lies further than this from their link's origin.
[[nodiscard]] double ExtentFromOrigin(const std::vector<Shape>& shapes);

/// No point of `shapes` lies further apart than this when their link has the two poses.
[[nodiscard]] double Displacement(const std::vector<Shape>& shapes, const Eigen::Isometry3d& X_AL,
                                  const Eigen::Isometry3d& X_BL);

}  // namespace nearmiss
