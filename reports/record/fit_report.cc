#include "reports/record/fit_report.h"

#include <algorithm>

#include "base/stable_sort.h"
#include "reports/record/proof_record.h"

namespace nearmiss {

bool FitReport::IsWithinTolerance() const {
  return !tolerance || std::ranges::all_of(links, [&](const FittedLink& link) {
    return link.excess <= *tolerance;
  });
}

const std::string& FitReport::NameOf(const FittedLink& link) const {
  return proven.parts.front().cell.bodies[link.body].name;
}

std::optional<double> FitReport::ProtrusionOf(const FittedLink& link) const {
  std::optional<double> widest;
  for (const PartRecord& part : proven.parts)
    widest = std::max(widest, part.proof->bodies[link.body].protrusion);
  return widest;
}

Counts FitReport::AllCounts() const {
  Counts sum;
  for (const FitTrial& trial : trials) sum += trial.counts;
  return sum;
}

std::vector<std::pair<PairNames, std::int64_t>> FitReport::NoisyPairs() const {
  using Entry = std::pair<PairNames, std::int64_t>;
  std::vector<Entry> pairs;
  for (std::size_t phase = 0; phase < trials.size(); ++phase) {
    const std::vector<std::int64_t>& alarms = trials[phase].false_alarms;
    for (int pair = 0; pair < std::ssize(alarms); ++pair) {
      if (alarms[pair] == 0) continue;
      const PairNames names = proven.parts[phase].cell.BodyNames(pair);
      const auto known = std::ranges::find(pairs, names, &Entry::first);
      (known != pairs.end() ? *known : pairs.emplace_back(names, 0)).second += alarms[pair];
    }
  }
  StableSort(pairs, std::greater(), &Entry::second);
  return pairs;
}

}  // namespace nearmiss
