#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/io/inputs.h"
#include "model/io/robot_description.h"

namespace nearmiss {

struct DisabledPair {
  std::string link_a;
  std::string link_b;
  std::string reason;
};

struct GroupState {
  std::string name;
  std::vector<std::pair<std::string, double>> joints;
};

struct Srdf {
  std::vector<DisabledPair> disabled;
  std::vector<GroupState> states;
};

/// Follows MoveIt: disable_default_collisions yields to enable_collisions, which yields to
/// disable_collisions. Entries for links that the robot lacks get a warning.
[[nodiscard]] Srdf ReadSrdf(const std::filesystem::path& file, const Place& named_at,
                            const RobotDescription& robot, Inputs& inputs);

}  // namespace nearmiss
