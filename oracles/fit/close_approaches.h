#pragma once

#include <memory>
#include <vector>

#include "oracles/api/reading.h"
#include "oracles/exact/exact_cell.h"

namespace nearmiss::fit {

/// A point near a body that other bodies pass through, and what it costs if the model stands out
/// towards it. With an excess e there, the cost is `linear` e + `square` max(e - `free`, 0)², or
/// else a step of height `step` about e = `free`. Costs are shares of the clear configurations.
struct CostPoint {
  Eigen::Vector3d p_B;
  double gap = 0;  ///< From the truth.
  double linear = 0;
  double square = 0;
  double step = 0;
  double free = 0;
  bool is_alternative = false;  ///< To the point before it. Of such a run only the dearest counts.
};

struct CloseApproaches {
  double reach = 0;  ///< Bodies that are further apart than this hardly ever raise a false alarm.
  std::vector<std::vector<CostPoint>> cost_points;  ///< For each body.
};

/// Of bodies with these radii.
[[nodiscard]] double ReachAmong(std::vector<double> radii);

/// Finds where the bodies of checked pairs pass close in those of `samples` that are clear, on all
/// threads. `cell` is `exact_cell->cell` with other exclusions; only its `fitted` bodies get
/// cost points.
[[nodiscard]] CloseApproaches FindCloseApproaches(
    const std::shared_ptr<const exact::ExactCell>& exact_cell, const Cell& cell,
    Configurations samples);

}  // namespace nearmiss::fit
