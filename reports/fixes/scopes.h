#pragma once

#include <set>
#include <vector>

#include "reports/record/statistics.h"

namespace nearmiss {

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
