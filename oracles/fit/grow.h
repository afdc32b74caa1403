#pragma once

#include <vector>

#include "oracles/fit/protrusion.h"

namespace nearmiss::fit {

/// Metres. The `fit` command leaves this much around the truth, so that its models still enclose
/// when a checker reads them, and places them, in single precision.
constexpr double kSpareRoom = 20e-6;

/// A shape that holds every point within `amount` of the given one. A mesh counts as its hull.
[[nodiscard]] Shape Grown(const Shape& shape, double amount);

/// Grows shapes, each only as far as some point needs it to, until the protrusion is proven to be
/// at most `level`. After `single_rounds` such points, all grow alike. Returns by how much each
/// grew.
std::vector<double> GrowToEnclose(const ProtrusionGauge& gauge, double level, int single_rounds,
                                  std::vector<Shape>& model);

}  // namespace nearmiss::fit
