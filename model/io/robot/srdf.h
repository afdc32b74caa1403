#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <set>
#include "model/io/inputs.h"
#include "model/io/robot/robot_description.h"

namespace nearmiss {

struct GroupState {
  std::string name;
  std::vector<std::pair<std::string, double>> joints;
};

struct Srdf {
  std::vector<DisabledPair> disabled;
  std::set<std::pair<std::string, std::string>> enabled;  ///< Each with its names in order.
  std::vector<GroupState> states;
  std::vector<std::string>
      off_by_default;  ///< Links that MoveIt checks against nothing else either.
};

/// Follows MoveIt: disable_default_collisions yields to enable_collisions, which yields to
/// disable_collisions. Entries for links that both the robot and its model lack get a warning.
/// A planar or floating virtual joint becomes the robot's mount.
[[nodiscard]] Srdf ReadSrdf(const std::filesystem::path& file, const Place& named_at,
                            RobotDescription& robot, Inputs& inputs,
                            const std::vector<std::string>& model_links,
                            const std::vector<std::string>& xacro_arguments);

}  // namespace nearmiss
