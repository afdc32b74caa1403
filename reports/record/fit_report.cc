#include "reports/record/fit_report.h"

#include <algorithm>
#include <numeric>

namespace nearmiss {

bool FitReport::IsWithinTolerance() const {
  return !tolerance || std::ranges::all_of(links, [&](const FittedLink& link) {
    return link.excess <= *tolerance;
  });
}

std::vector<int> FitReport::NoisyPairs() const {
  std::vector<int> pairs(false_alarms.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::erase_if(pairs, [&](int pair) { return false_alarms[pair] == 0; });
  std::ranges::stable_sort(pairs, std::greater(), [&](int p) { return false_alarms[p]; });
  return pairs;
}

}  // namespace nearmiss
