#include "reports/tally/false_exclusions.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"
#include "base/quoting.h"
#include "reports/record/diagnosis.h"
#include "reports/verdict/words.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

/// A sweep starts from each named pose.
std::string SweepFrom(const CellRecord& cell, const std::string& name,
                      const std::vector<double>& q) {
  std::vector<std::string> values;
  values.reserve(q.size());
  for (std::size_t j = 0; j < q.size(); ++j)
    values.push_back(fmt::format("{} = {}", TomlQuoted(cell.joints.at(j).name), q[j]));
  return fmt::format("[[pose]]\nname = {}\njoints = {{ {} }}\n[[sampler]]\nkind = \"sweep\"",
                     TomlQuoted(name), fmt::join(values, ", "));
}

}  // namespace

Assumptions FalseExclusions(const PartRecord& record, const std::set<int>& cut_short) {
  Assumptions doubts;
  const auto is_list = [](const SamplerRecord& one) -> bool {
    return TraitsOfSampler(one.kind).is_list;
  };
  if (std::ranges::all_of(record.statistics.samplers, is_list)) return doubts;
  for (const auto& [pair, found] : record.diagnosis->untested) {
    if (found.q.empty() || !record.cell.pairs[pair].excluded) continue;
    const auto [a, b] = record.cell.BodyNames(pair);
    Assumption& doubt = doubts.emplace_back(
        Open("false-exclusion", {a, b},
             fmt::format("{} are excluded, and were a hazard in no sample, but they can be one.",
                         PairLabel(record.cell, pair)),
             "Remove the exclusion, or have that pose judged.", "", Stake::kRun));
    doubt.q = found.q;
    doubt.campaign_lines = SweepFrom(record.cell, doubt.Id(), found.q);
  }
  const std::int64_t unsearched =
      std::ranges::count_if(cut_short, [&](int pair) { return record.cell.pairs[pair].excluded; });
  if (unsearched > 0) {
    doubts.push_back(Open("time-limit", {"exclusions"},
                          fmt::format("The time limit cut short the search for a hazard of {}.",
                                      CountOf(unsearched, "excluded pair")),
                          "Go on with --resume.", "", Stake::kRun));
  }
  return doubts;
}

}  // namespace nearmiss
