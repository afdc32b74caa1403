#pragma once

#include "oracles/exact/cgal/element.h"

namespace nearmiss::exact {

/// Metres. Distances are settled this closely, a tenth of the nanometre that is promised. No
/// verdict uses it.
constexpr double kDistanceTolerance = 1e-10;

/// Proven bounds on the distance between two triangles.
struct Bracket {
  double lower = 0;
  double upper = 0;
  Eigen::Vector3d p_A;  ///< Points that lie `upper` apart, if that is finite.
  Eigen::Vector3d p_B;
};

/// In floating point. It gives up as soon as the lower bound exceeds `enough`, which it tries first
/// along `direction`, a guess at the way from a to b. Triangles that cross get a loose bracket.
[[nodiscard]] Bracket BracketDistance(const Corners& a, const Corners& b, double enough,
                                      const Eigen::Vector3d& direction);

/// A point that two intersecting triangles share, up to rounding.
[[nodiscard]] Eigen::Vector3d CommonPoint(const Corners& a, const Corners& b);

}  // namespace nearmiss::exact
