#pragma once

#include <vector>

#include "harness/judge/prepared_cell.h"
#include "oracles/fit/separation.h"

namespace nearmiss {

/// What each pair's margin must pay for, besides the two bodies' protrusions.
struct MarginNeeds {
  MarginNeeds(const PreparedCell& prepared, const fit::Separator& separator);

  double checker_rounding = 0;
  std::vector<double> margins;  ///< Those that the checker's answers are sure to be compared with.
  std::vector<PerEnvelope<double>> needs;  ///< The clearance, the rounding, and any δ left to it.
  std::vector<PerEnvelope<double>> rooms;  ///< What is left for the protrusions.
};

}  // namespace nearmiss
