#include <fmt/core.h>

#include <algorithm>

#include "base/figures.h"
#include "reports/record/search_record.h"
#include "reports/verdict/criterion_kind.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

/// Too little coverage is too little evidence, so it never rejects a run.
Criterion CoverageRow(const char* id, const char* requirement, std::string method,
                      std::int64_t covered, std::int64_t all, std::optional<double> limit) {
  const double share = RatioOf(covered, all).value_or(1);
  Criterion row = AgainstLimit(
      {id, requirement, std::move(method), FormatShare, true, Result::kInconclusive}, share, limit);
  row.measured = fmt::format("{} of {}", FormatCount(covered), FormatCount(all));
  return row;
}

JudgedCriterion JointRow(const CellRecord& cell, const SearchRecord& search,
                         const JointBins& worst) {
  Criterion row =
      CoverageRow("COVER-JOINT", "Bins visited, of the least covered joint", "Every sample",
                  worst.Visited(), std::ssize(worst.counts), search.min_joint_bins);
  std::size_t most = 0;
  for (const JointBins& bins : search.joints) most = std::max(most, bins.counts.size());
  const JointRecord& joint = cell.joints[&worst - search.joints.data()];
  Reason reason{
      fmt::format("The samples visited {} bins of {}; they must visit {}.", row.measured,
                  joint.name, row.limit),
      "Fill the joints' ranges evenly, with both limits.",
      fmt::format("[[sampler]]\nkind = \"sobol\"\ncount = {}\n\n[[sampler]]\nkind = \"corners\"",
                  4 * most)};
  return {std::move(row), std::move(reason)};
}

JudgedCriterion JointPairRow(const CellRecord& cell, const SearchRecord& search,
                             const JointGrid& worst) {
  Criterion row =
      CoverageRow("COVER-JOINT-PAIR", "Bins visited, of the least covered two joints",
                  "Every sample", worst.Visited(), worst.Bins(), search.min_joint_pair_bins);
  Reason reason{
      fmt::format("The samples visited {} bins of {} against {}; they must visit {}.", row.measured,
                  cell.joints[worst.joints[0]].name, cell.joints[worst.joints[1]].name, row.limit),
      "Cover the joints two at a time.",
      fmt::format("[[sampler]]\nkind = \"corners\"\nintervals = {}",
                  std::max<std::int64_t>(worst.columns, std::ssize(worst.rows)))};
  return {std::move(row), std::move(reason)};
}

JudgedCriterion PairRow(const CellRecord& cell, const SearchRecord& search) {
  std::int64_t asked = 0;
  std::vector<int> lacking;
  for (int index = 0; index < std::ssize(search.pairs); ++index) {
    const PairCoverage& pair = search.pairs[index];
    if (pair.out_of_reach || pair.exempt) continue;
    ++asked;
    if (pair.contact + pair.near < search.samples_per_pair) lacking.push_back(index);
  }
  Criterion row = CoverageRow(
      "COVER-PAIR", "Pairs brought into or near contact",
      fmt::format("{} within {} of a hazard; pairs out of reach or exempt are left out",
                  CountOf(search.samples_per_pair, "sample"), FormatLength(search.near)),
      asked - std::ssize(lacking), asked, search.min_pairs_near);
  if (lacking.empty()) return {std::move(row), {}};
  Reason reason{
      fmt::format("The samples brought {} pairs into or near contact often enough; they must "
                  "bring {}. One that they did not is {}.",
                  row.measured, row.limit, PairLabel(cell, lacking.front())),
      "Drive the pairs together or, if they cannot come near, list them in "
      "acceptance.coverage.exempt.",
      "[[sampler]]\nkind = \"boundary\""};
  return {std::move(row), std::move(reason)};
}

/// Without it, a task that no arm can reach would pass for one that was checked.
JudgedCriterion TaskRow(const SamplerRecord& sampler, std::size_t index) {
  const std::int64_t samples = sampler.counts[kNominal].Samples();
  return {
      {.id = fmt::format("TASK-{}", index),
       .requirement = fmt::format("Samples with the tools of sampler[{}] held", index),
       .method = "Inverse kinematics from random starts",
       .limit = "at least 1",
       .measured = fmt::format("{} of {}", FormatCount(samples), FormatCount(sampler.planned)),
       .result = samples > 0 ? Result::kPassed : Result::kInconclusive,
       .limit_value = 1,
       .measured_value = samples,
       .is_minimum = true},
      {fmt::format("No configuration was found that holds the tools of sampler[{}] at their poses.",
                   index),
       "Check that the arms can reach those poses within their limits. Each pose is matched "
       "in position and orientation."}};
}

CriterionRows JudgeCoverage(const Evidence& evidence) {
  const PartRecord& record = evidence.record;
  if (!record.search) return {};
  const SearchRecord& search = *record.search;
  std::vector<JudgedCriterion> rows;
  if (const JointBins* worst = search.WorstJoint())
    rows.push_back(JointRow(record.cell, search, *worst));
  if (const JointGrid* worst = search.WorstJointPair())
    rows.push_back(JointPairRow(record.cell, search, *worst));
  rows.push_back(PairRow(record.cell, search));
  const std::vector<SamplerRecord>& samplers = record.statistics.samplers;
  if (samplers.empty()) {
    std::erase_if(rows, [](const JudgedCriterion& row) { return !row.criterion.limit_value; });
  }
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    if (TraitsOfSampler(samplers[i].kind).holds_tools) rows.push_back(TaskRow(samplers[i], i));
  }
  return rows;
}

}  // namespace

CriterionKind CoverageCriterion() {
  return {.ids = {"COVER", "TASK"},
          .limits = {},
          .judge = JudgeCoverage,
          .new_failure = NewFailure::kRegression,
          .counts_misses = false};
}

}  // namespace nearmiss
