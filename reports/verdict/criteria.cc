#include <algorithm>

#include "reports/verdict/criterion_kind.h"

namespace nearmiss {

// Each is defined in the file of its name.
CriterionKind AnswerCriterion();
CriterionKind MissCriterion();
CriterionKind MissProbabilityCriterion();
CriterionKind FalseAlarmCriterion();
CriterionKind OverstatementCriterion();
CriterionKind SampleCountCriterion();
CriterionKind LatencyCriterion();
CriterionKind GroundTestCriterion();
CriterionKind CoverageCriterion();
CriterionKind ChainCriterion();
CriterionKind ProofCriterion();
CriterionKind MotionCriterion();
CriterionKind CheckerMotionCriterion();

const std::vector<CriterionKind>& CriterionKinds() {
  static const std::vector kinds = {
      AnswerCriterion(),        MissCriterion(),          MissProbabilityCriterion(),
      FalseAlarmCriterion(),    OverstatementCriterion(), SampleCountCriterion(),
      LatencyCriterion(),       GroundTestCriterion(),    CoverageCriterion(),
      ChainCriterion(),         ProofCriterion(),         MotionCriterion(),
      CheckerMotionCriterion(),
  };
  return kinds;
}

std::vector<LimitKey> LimitKeys() {
  std::vector<LimitKey> keys;
  for (const CriterionKind& kind : CriterionKinds())
    keys.insert(keys.end(), kind.limits.begin(), kind.limits.end());
  return keys;
}

NewFailure NewFailureOf(const Criterion& row) {
  const std::string stem = row.id.substr(0, row.id.find('-'));
  for (const CriterionKind& kind : CriterionKinds()) {
    if (std::ranges::count(kind.ids, stem) > 0) return kind.new_failure;
  }
  return NewFailure::kRegression;
}

}  // namespace nearmiss
