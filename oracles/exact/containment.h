#pragma once

#include <optional>

#include "oracles/exact/solid.h"

namespace nearmiss::exact {

/// Whether the point lies inside one of the solid's shells; exact. A point on a shell may count
/// either way.
[[nodiscard]] bool Contains(const PlacedSolid& outer, const Eigen::Vector3d& p_W);

/// A vertex of `inner` that lies inside a shell of `outer`, given that their elements are disjoint.
[[nodiscard]] std::optional<Eigen::Vector3d> FindContained(const PlacedSolid& inner,
                                                           const PlacedSolid& outer);

}  // namespace nearmiss::exact
