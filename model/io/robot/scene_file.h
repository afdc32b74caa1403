#pragma once

#include <string_view>
#include <vector>

#include "model/io/robot/robot_description.h"

namespace nearmiss {

/// The objects of a MoveIt .scene file, old or new, with their shapes in the scene's frame.
[[nodiscard]] std::vector<LinkDescription> ParseScene(std::string_view text,
                                                      const std::string& file,
                                                      double cylinder_tolerance);

}  // namespace nearmiss
