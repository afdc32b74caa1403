#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reports/record/diagnosis.h"

namespace nearmiss {

/// Something that a group of misses shares, and the caught hazards beside them mostly do not.
struct MissPattern {
  std::string kind;        ///< shapes, containment, parallel or joint.
  std::string clause;      ///< "one shape lies wholly inside the other".
  std::string joint = {};  ///< Its name.
};

[[nodiscard]] std::vector<MissPattern> PatternsOf(const CellRecord& cell,
                                                  const std::vector<Clue>& clues);

/// Whether nearly all of them pass the test. A second, rarer fault may lie among them.
[[nodiscard]] bool NearlyAll(const std::vector<Clue>& clues,
                             const std::function<bool(const Clue&)>& test);

}  // namespace nearmiss
