#include <fmt/core.h>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"

namespace nearmiss {

namespace {

constexpr LimitKey kMostOverstatement = {"max_overstatement", Dimension::kLength, std::nullopt};

CriterionRows JudgeOverstatement(const Evidence& evidence) {
  const Statistics& statistics = evidence.record.statistics;
  std::optional<double> excess = statistics.overstatement;
  if (excess) excess = std::max(*excess, 0.0);
  Criterion row = AgainstLimit(
      {"DIST", "Most by which the checker overstates a distance",
       "Nominal least distance, in every sample whose true one is below the cap", FormatLength},
      excess, evidence.acceptance.LimitOf(kMostOverstatement));
  Reason reason{fmt::format("The checker overstated a distance by {}; it may do so by {}.",
                            row.measured, row.limit),
                "Make the model enclose the truth, and check the pairs that it excludes."};
  if (!excess && evidence.record.Samples() > 0 &&
      statistics.margin_curves[kNominal].margins.empty()) {
    reason = {"The checker gives no distances, so no overstatement could be measured.",
              "Have it answer with distances, or remove the limit."};
  } else if (!excess) {
    reason = {"No true distance was below the cap, so no overstatement could be measured.",
              "Raise the cap.", "[oracle]\ndistance_cap = \"100 mm\""};
  }
  return {{std::move(row), std::move(reason)}};
}

}  // namespace

CriterionKind OverstatementCriterion() {
  return {.ids = {"DIST"},
          .limits = {kMostOverstatement},
          .judge = JudgeOverstatement,
          .new_failure = NewFailure::kRegressionOnSameSamples,
          .counts_misses = false};
}

}  // namespace nearmiss
