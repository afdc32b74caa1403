#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "reports/fixes/fixes.h"
#include "reports/record/diagnosis.h"
#include "reports/record/statistics.h"

// What one file of this folder gives to another. Each takes indices of findings, in their order.

namespace nearmiss {

/// For the cause `model`.
[[nodiscard]] std::vector<Fix> ModelFixes(const PartRecord& part, const std::vector<int>& findings);
/// For the cause `exclusion`. `diagnosis` may be null.
[[nodiscard]] std::vector<Fix> ExclusionFixes(const CellRecord& cell, const Diagnosis* diagnosis,
                                              const std::vector<Finding>& all,
                                              const std::vector<int>& findings);
/// For the cause `checker`, or for `unknown`.
[[nodiscard]] std::vector<Fix> CheckerFixes(const PartRecord& part,
                                            const std::vector<int>& findings);

/// A fix of these findings that removes all their misses.
[[nodiscard]] Fix FixOfAll(const std::vector<Finding>& all, std::string action,
                           std::vector<int> findings);
/// Empty if no margin would mend one of them.
[[nodiscard]] std::optional<double> LargestShortfall(const std::vector<Finding>& all,
                                                     const std::vector<int>& findings);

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

/// The pairs that one fault of a checker may reach.
struct FaultScope {
  enum class Kind : std::uint8_t {
    kPair,
    kBody,    ///< Every pair of one body.
    kOffset,  ///< Every pair with just one body at or beyond one link.
    kCell,
  };

  Kind kind = Kind::kCell;
  int index = -1;            ///< Of the pair or the body.
  std::set<int> pairs = {};  ///< The missed pairs that it accounts for.
  /// For an offset: every body at which one would account for them, each after its carrier.
  std::vector<int> places = {};
};

/// The simplest account of why these pairs were missed and the other hazardous ones were not.
[[nodiscard]] std::vector<FaultScope> ScopesOf(const CellRecord& cell,
                                               const std::vector<PairStatistics>& statistics,
                                               const std::set<int>& missed);

}  // namespace nearmiss
