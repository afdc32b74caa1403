#pragma once

#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// A box around the body's truth, in its frame.
[[nodiscard]] Eigen::AlignedBox3d TrueExtent(const Body& body);

/// For each pair, a rough bound on δ that holds in every configuration.
[[nodiscard]] std::vector<double> BoundDeflectionsEverywhere(const Cell& cell);

/// For each pair, whether its links are too short for any configuration and deflection to bring it
/// within `near` of its clearance. True is certain; false only means that it is not ruled out.
[[nodiscard]] std::vector<bool> FindPairsOutOfReach(const Cell& cell, double near);

}  // namespace nearmiss
