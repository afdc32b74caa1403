#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"

namespace nearmiss {

namespace {

CriterionRows JudgeGroundTest(const Evidence& evidence) {
  const std::vector<MeasuredClearance>& all = evidence.record.measurements;
  if (all.empty()) return {};
  const auto beyond_doubt = [](const MeasuredClearance& m) { return m.Excess() - m.uncertainty; };
  const MeasuredClearance& surest = *std::ranges::max_element(all, {}, beyond_doubt);
  const bool fails = IsOutside(surest, surest.uncertainty);
  const MeasuredClearance& worst =
      fails ? surest : *std::ranges::max_element(all, {}, &MeasuredClearance::Excess);
  const auto outside =
      std::ranges::count_if(all, [](const MeasuredClearance& m) { return IsOutside(m); });
  Criterion row =
      AgainstLimit({.id = "GROUND",
                    .text = "Measured clearances outside the deflection envelope",
                    .method = fmt::format("{} against the true distance, plus or minus δ",
                                          CountOf(std::ssize(all), "measurement")),
                    .beyond_limit = fails ? Result::kFailed : Result::kInconclusive},
                   outside, 0);
  Reason reason{
      fmt::format(
          "{} of {} {} outside the envelope. At {}, {} are {} apart, where it allows {} ± {}.",
          FormatCount(outside), CountOf(std::ssize(all), "measured clearance"),
          outside == 1 ? "lies" : "lie", worst.place, PairLabel(evidence.record.cell, worst.pair),
          FormatLength(worst.measured), FormatLength(worst.distance),
          FormatLength(worst.deflection)),
      fmt::format("Widen the deflection terms by {} there, or {}.", FormatLength(worst.Excess()),
                  fails ? "correct the geometry" : "measure more finely")};
  return {{std::move(row), std::move(reason)}};
}

}  // namespace

CriterionKind GroundTestCriterion() {
  return {.ids = {"GROUND"},
          .limits = {},
          .judge = JudgeGroundTest,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
