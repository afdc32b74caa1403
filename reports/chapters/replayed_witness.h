#pragma once

#include "reports/record/replayed.h"

namespace nearmiss {

struct ReplayedWitness : Replayed {
  /// Empty if `checker_distance` is of the finding's own pair. Otherwise the checker gave only its
  /// least, and this has the names of that pair, or is "" if it named none.
  std::optional<std::string> distance_of = {};
};

}  // namespace nearmiss
