#include "reports/record/quirks.h"

#include <algorithm>

namespace nearmiss {

std::vector<const Assumption*> QuirksOf(const PartRecord& record, const Finding& finding) {
  std::vector<const Assumption*> quirks;
  if (finding.pair < 0) return quirks;
  const auto bodies = record.cell.BodyNames(finding.pair);
  for (const Assumption& one : record.assumptions) {
    if (one.kind == "model-quirk" &&
        std::ranges::find_first_of(one.about, bodies) != one.about.end())
      quirks.push_back(&one);
  }
  return quirks;
}

}  // namespace nearmiss
