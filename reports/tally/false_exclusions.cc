#include "reports/tally/false_exclusions.h"

#include <fmt/format.h>

#include <algorithm>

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

Assumptions FalseExclusions(const PartRecord& record) {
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
             fmt::format("{} are excluded, and no sample came near them, but they can be a hazard.",
                         PairLabel(record.cell, pair)),
             "Remove the exclusion, or have that pose judged.", "", Stake::kRun));
    doubt.q = found.q;
    doubt.campaign_lines = SweepFrom(record.cell, doubt.Id(), found.q);
  }
  return doubts;
}

}  // namespace nearmiss
