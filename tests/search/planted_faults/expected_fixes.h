#pragma once

#include "reports/fixes/fixes.h"
#include "tests/search/planted_faults/faults.h"

namespace nearmiss::test {

/// What the first fix must be for a fault. Each was written down before any fix was computed.
struct ExpectedFix {
  std::string action;
  std::vector<std::string> bodies = {};
  std::vector<int> joints = {};

  /// The fix has this action, and names all of these. If there are none, it names nothing.
  [[nodiscard]] bool IsMetBy(const Fix& fix, const Cell& cell) const;
};

[[nodiscard]] ExpectedFix ExpectedFixOf(const Fault& fault);

/// The fixes of a run of the default mix, cut to this share of its queries.
[[nodiscard]] std::vector<Fix> FixesOfTheMix(const PreparedCell& prepared, double share);

}  // namespace nearmiss::test
