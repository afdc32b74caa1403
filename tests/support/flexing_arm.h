#pragma once

#include <string>
#include <vector>

#include "model/cell/cell.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {

/// One arm of two 4 m booms and a tool, with a ball beside its stretched tip. At zero the arm lies
/// along x and all its axes along z, unless it is `skewed`. `deflection` holds the keys of its
/// table, and any further tables. They may name table.csv, which holds `csv`.
Cell FlexingArm(const std::string& deflection, bool skewed, const std::string& ball_xyz,
                const std::string& csv = "");

/// The keys that make both long links booms.
inline const std::string kBooms = R"(
  booms.link1 = { bending_stiffness = 4e5, torsional_stiffness = 3e5, diameter = 0.2 }
  booms.link2 = { bending_stiffness = 2e5, torsional_stiffness = 1e5, diameter = 0.2 }
)";

/// The keys of a table in table.csv, whose rows are those of the booms' ends.
inline std::string TableKeys(const std::string& relative_to, const std::string& more = "") {
  return "tables.t = { file = 'table.csv', points = { link1 = [4, 0, 0], link2 = [4, 0, 0] }, "
         "relative_to = '" +
         relative_to + "'" + more + " }\n";
}
inline const std::string kCaseRows =
    "link,case,dx [mm],dy [mm],dz [mm],rx [mrad],ry [mrad],rz [mrad]\n"
    "link1,sun,0,1,2,0,0.6,0\nlink1,push,0,3,0,0,0,1\n"
    "link2,sun,1,0,4,0.2,1,0\nlink2,push,0,9,0,0,0,2\n";
/// Against the second joint, which the first boom does not move with.
inline const std::string kAngleRows =
    "link,joint2 [deg],displacement [mm],rotation [mrad]\n"
    "link1,-100,1,0.1\nlink1,20,6,2\nlink1,140,2,3\n"
    "link2,0,9,3\nlink2,50,2,0.5\nlink2,200,12,1\nlink2,360,9,3\n";

inline const std::string kUncertainBase =
    "[robot.uncertainty]\ntranslation = 0.002\nrotation = 0.001\nabout = [-1, 0, 0]\n";
inline const std::string kUncertainBall =
    "[obstacle.uncertainty]\ntranslation = 0.002\nrotation = 0.01\nabout = [-3, 0, 0]\n";
inline const std::string kUncertainGrasp =
    "[[payload]]\nname = 'load'\ngrasped_by = 'arm/link4'\nmass = 1\nxyz = [-1, 0, 0]\n"
    "parts = [{ sphere = 0.05, xyz = [2, 0.5, 0] }]\n"
    "uncertainty = { translation = 0.002, rotation = 0.01 }\n";

/// Draws one allowed deflected state, and returns each body's spheres in it: x, y, z and radius.
/// It bends each boom segment by segment under the actual loads, and shares nothing with δ.
/// `X_WE` gets each link's frame as the far end of the link carries it.
std::vector<std::vector<Eigen::Vector4d>> DrawDeflectedState(
    const Cell& cell, const std::vector<double>& q, Dice& dice,
    std::vector<Eigen::Isometry3d>* X_WE = nullptr);

}  // namespace nearmiss::test
