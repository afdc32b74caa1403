#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// How the names in a robot's own files map onto the cell, for a checker that loads those files.
struct ModelLayout {
  /// A link L of the model that has shapes.
  struct Carrier {
    std::string name;
    int body = kNone;  ///< The body B that has its shapes; kNone if they were left out.
    Eigen::Isometry3d X_BL = Eigen::Isometry3d::Identity();
    std::vector<std::filesystem::path> meshes = {};  ///< The files of its mesh shapes, in order.
  };

  /// A joint of the robot, whose value is `multiplier * q[joint] + offset`, or just the offset.
  struct DrivenJoint {
    std::string name;
    int joint = kNone;
    double multiplier = 1;
    double offset = 0;
  };

  std::filesystem::path file;  ///< The model's, absolute; empty if the campaign names none.
  Eigen::Isometry3d X_WM = Eigen::Isometry3d::Identity();  ///< M is the robot's mount.
  std::vector<int> links;                                  ///< The robot's, in the cell.
  std::vector<Carrier> carriers;
  std::vector<DrivenJoint> joints;
  std::string dh_convention;  ///< What places the links' frames, if the robot is a DH table.
};

}  // namespace nearmiss
