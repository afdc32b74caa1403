#pragma once

#include <vector>
#include "harness/judge/prepared_cell.h"

namespace nearmiss {

/// A hazardous pair that the checker was heard to leave unflagged.
struct HeardMiss {
  int pair;
  Envelope envelope;
  bool masked;
  std::vector<double> q;
};

/// Hunts until it has a miss of one pair, or has spent the oracle queries. Returns every miss on
/// the way, of any pair, those that nothing masks first.
[[nodiscard]] std::vector<HeardMiss> HuntPair(const PreparedCell& prepared, int pair,
                                              Envelope envelope, std::int64_t queries);

}  // namespace nearmiss
