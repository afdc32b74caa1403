#pragma once

#include <Eigen/Core>
#include <vector>

#include "oracles/exact/exact_cell.h"

namespace nearmiss::exact {

/// How fast each pair's distance and δ can change, in any configuration within `ranges`. Column p
/// holds pair p's metres for a unit of travel of each joint. docs/scenarios.md derives them.
struct TravelBounds {
  /// Only the ranges of joints that move a sliding link matter.
  TravelBounds(const ExactCell& exact_cell, std::vector<Joint> joint_ranges);

  std::vector<Joint> ranges;
  Eigen::MatrixXd distance;
  Eigen::MatrixXd deflection;
};

}  // namespace nearmiss::exact
