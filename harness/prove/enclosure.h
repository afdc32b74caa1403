#pragma once

#include <span>
#include <vector>

#include "harness/judge/prepared_cell.h"
#include "oracles/fit/separation.h"
#include "reports/record/proof_record.h"

namespace nearmiss {

/// The shapes of the body's model that the checker is known to treat as solids.
[[nodiscard]] std::vector<Shape> SolidsOf(const PreparedCell& prepared, const Body& body);

/// Bounds each body's protrusion from the shapes that the checker is known to treat as solids, on
/// all threads. A pair is proven if its two bounds sum to at most one of its `rooms`; bounds are
/// made as fine as it takes to show that. The bodies are those of `checked_cell()`.
[[nodiscard]] std::vector<BodyProof> BoundProtrusions(const PreparedCell& prepared,
                                                      std::span<const PerEnvelope<double>> rooms);

/// A quicker and coarser measurement, for every run. It leaves out fitted models, which enclose
/// their truth. A mesh that the checker may take for a surface gives a lower bound only.
void AddProtrusions(const PreparedCell& prepared, std::vector<BodyRecord>& records);

/// What each pair's margin must pay for, besides the two bodies' protrusions.
struct MarginNeeds {
  MarginNeeds(const PreparedCell& prepared, const fit::Separator& separator);

  double checker_rounding = 0;
  std::vector<double> margins;  ///< Those that the checker's answers are sure to be compared with.
  std::vector<PerEnvelope<double>> needs;  ///< The clearance, the rounding, and any δ left to it.
  std::vector<PerEnvelope<double>> rooms;  ///< What is left for the protrusions.
};

}  // namespace nearmiss
