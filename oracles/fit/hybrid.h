#pragma once

#include <vector>

#include "model/settings/fit_settings.h"
#include "oracles/fit/sampled_body.h"

namespace nearmiss::fit {

/// Capsules for booms, spheres for balls, and hulls for the rest of each mesh. Other primitives
/// stay, with some room to spare. With a tolerance, it is made finer while `max_shapes` allows.
[[nodiscard]] std::vector<Shape> FitHybrid(std::span<const Shape> truth, const SampledBody& body,
                                           FitSettings settings);

/// Joins the two shapes that add the least volume, until at most `most` are left.
void MergeShapes(std::vector<Shape>& model, int most, const FitSettings& settings);

}  // namespace nearmiss::fit
