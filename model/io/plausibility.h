#pragma once

#include "model/cell/cell.h"
#include "model/io/inputs.h"

namespace nearmiss {

/// Whether a bare angle is too large to be meant as radians, and would be an ordinary one in
/// degrees.
[[nodiscard]] bool LooksLikeDegrees(double angle);

/// The longest chain of joint offsets and slides from a robot's root link to any other.
[[nodiscard]] double LongestReach(const Cell& cell);

/// Warns of each mesh that dwarfs a robot of this reach. `remedy` scales it, in the file's syntax.
void WarnOfMillimetres(const std::vector<Shape>& shapes, double reach, const Place& place,
                       std::string_view remedy, Inputs& inputs);

}  // namespace nearmiss
