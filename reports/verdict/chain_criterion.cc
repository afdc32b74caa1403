#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/record/chain_record.h"
#include "reports/verdict/criterion_kind.h"

namespace nearmiss {
namespace {

JudgedCriterion BranchRow(const PartRecord& record) {
  const std::map<std::string, std::int64_t> samples =
      SamplesByBranch(*record.chain, record.search.get());
  std::vector<std::string> unsampled;
  for (const auto& [branch, count] : samples) {
    if (count == 0) unsampled.push_back(branch);
  }
  const std::int64_t sampled = std::ssize(samples) - std::ssize(unsampled);
  Criterion row = AgainstLimit(
      {"CHAIN-BRANCHES", "Branches of the closed chain that were sampled",
       fmt::format("Found from {}, or by a sampler", CountOf(record.chain->starts, "random start")),
       FormatWhole, true, Result::kInconclusive},
      sampled, samples.size());
  if (unsampled.empty()) return {std::move(row), {}};
  Reason reason{
      fmt::format("The samples are on {} of the closed chain's {}. One with none is {}.",
                  FormatCount(sampled), CountOf(std::ssize(samples), "branch", "branches"),
                  unsampled.front()),
      "Draw more random samples.",
      SamplerLines("random", std::max(kSamplesToAdd, 2 * static_cast<double>(record.Samples())))};
  return {std::move(row), std::move(reason)};
}

JudgedCriterion ClosureRow(const std::vector<MotionGap>& motions) {
  const MotionGap& widest = *std::ranges::max_element(
      motions, {}, [](const MotionGap& motion) { return motion.gap / motion.tolerance; });
  Criterion row =
      AgainstLimit({"CHAIN-GAP", "Widest gap between a payload's two grasps in a motion",
                    "At the file's rows, and between them", FormatLength},
                   widest.gap, widest.tolerance);
  Reason reason{
      fmt::format("Scenario {} pulls the two grasps of {} {} apart at {:.6f} s; they may be {} "
                  "apart.",
                  widest.scenario, widest.payload, FormatLength(widest.gap), widest.time,
                  FormatLength(widest.tolerance)),
      "Plan both arms together, with rows close enough to keep the grasps between them. If a grasp "
      "yields that far, widen its `tolerance`."};
  return {std::move(row), std::move(reason)};
}

CriterionRows JudgeChain(const Evidence& evidence) {
  const PartRecord& record = evidence.record;
  CriterionRows rows;
  if (!record.chain) return rows;
  if (!record.statistics.samplers.empty() && !HasOnlyLists(record.statistics))
    rows.push_back(BranchRow(record));
  if (!record.chain->motions.empty()) rows.push_back(ClosureRow(record.chain->motions));
  return rows;
}

}  // namespace

CriterionKind ChainCriterion() {
  return {.ids = {"CHAIN"},
          .limits = {},
          .judge = JudgeChain,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
