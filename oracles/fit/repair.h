#pragma once

#include <vector>

#include "oracles/fit/protrusion.h"
#include "oracles/fit/sampled_body.h"

namespace nearmiss::fit {

struct Changes {
  int grown = 0;
  int added = 0;
  double greatest_growth = 0;
  double protrusion = 0;  ///< A proven bound on that of the result.
};

/// Changes a model that is not empty until its protrusion is proven to be at most `level`. Every
/// shape keeps its kind and place. Some grow, and a few spheres are added where that takes far less
/// volume than growing does.
Changes Repair(const SampledBody& body, const ProtrusionGauge& gauge, double level,
               std::vector<Shape>& model);

}  // namespace nearmiss::fit
