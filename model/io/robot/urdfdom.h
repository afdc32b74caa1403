#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss {

/// What urdfdom, the URDF parser of MoveIt and Pinocchio, makes of a text.
struct UrdfdomReading {
  struct Collision {
    Shape shape;  ///< A mesh has no data, and its `source` is its `filename`.
    Eigen::Vector3d scale = Eigen::Vector3d::Ones();
  };

  /// It may load with complaints: at a flaw in a link, urdfdom drops the rest of that link.
  bool loads = false;
  std::string complaint;                                     ///< Its first; empty if it has none.
  std::map<std::string, std::vector<Collision>> collisions;  ///< By link.
  std::map<std::string, Eigen::Isometry3d> X_PJ;             ///< By joint.
};

/// Calls urdfdom itself. It prints nothing, and threads take turns.
[[nodiscard]] UrdfdomReading ReadWithUrdfdom(const std::string& text);

}  // namespace nearmiss
