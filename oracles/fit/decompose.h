#pragma once

#include <vector>

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"

namespace nearmiss::fit {

/// Cuts a mesh into at most `settings.max_shapes` sets of points. Together their convex hulls hold
/// every triangle, and the inside of every solid component.
[[nodiscard]] std::vector<std::vector<Eigen::Vector3d>> Decompose(const Mesh& mesh,
                                                                  const FitSettings& settings);

}  // namespace nearmiss::fit
