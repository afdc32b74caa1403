#pragma once

#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {

/// One arm of two 4 m booms and a tool, with a ball beside its stretched tip. At zero the arm lies
/// along x and all its axes along z, unless it is `skewed`. `deflection` holds the keys of its
/// table.
Cell FlexingArm(const std::string& deflection, bool skewed, const std::string& ball_xyz);

/// The keys that make both long links booms.
inline const std::string kBooms = R"(
  booms.link1 = { bending_stiffness = 4e5, torsional_stiffness = 3e5, diameter = 0.2 }
  booms.link2 = { bending_stiffness = 2e5, torsional_stiffness = 1e5, diameter = 0.2 }
)";

/// Draws one allowed deflected state, and returns each body's spheres in it: x, y, z and radius.
/// It bends each boom segment by segment under the actual loads, and shares nothing with δ.
std::vector<std::vector<Eigen::Vector4d>> DrawDeflectedState(const Cell& cell,
                                                             const std::vector<double>& q,
                                                             Dice& dice);

}  // namespace nearmiss::test
