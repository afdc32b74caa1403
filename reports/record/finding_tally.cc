#include "reports/record/finding_tally.h"

#include <algorithm>
#include <cmath>

namespace nearmiss {
namespace {

/// Larger is worse. Where no margin would do, the best evidence is a miss that nothing masks, with
/// the model's shapes deepest in each other.
std::pair<double, double> Badness(const Finding& finding) {
  if (finding.shortfall) return {*finding.shortfall, finding.witness_masked ? 0 : 1};
  return {finding.witness_masked ? 0 : 1, -finding.checker_distance.value_or(0)};
}

}  // namespace

FindingTally::FindingTally(const RunRecord& record, std::set<std::string> waived)
    : record_(record), waived_(std::move(waived)) {}

void FindingTally::Add(const JudgedUnit& unit, std::int64_t first_row) {
  for (auto miss = unit.misses.begin(); miss != unit.misses.end();) {
    const Miss& first = *miss;
    std::set<std::string> ids;
    bool all_waived = true;
    for (; miss != unit.misses.end() && miss->sample == first.sample &&
           miss->envelope == first.envelope;
         ++miss) {
      const std::string& id = AddMiss(unit, *miss, first_row).id;
      all_waived = all_waived && waived_.contains(id);
      if (all_waived) ids.insert(id);
    }
    if (!all_waived) continue;
    Counts& counts = waivable_[first.envelope][ids];
    ++(unit.checker.at(first.sample, first.envelope).raised ? counts.masked_misses
                                                            : counts.false_negatives);
  }
}

const Finding& FindingTally::AddMiss(const JudgedUnit& unit, const Miss& miss,
                                     std::int64_t first_row) {
  Finding witness;
  witness.witness_masked = unit.checker.at(miss.sample, miss.envelope).raised;
  if (std::isfinite(miss.checker_distance)) witness.checker_distance = miss.checker_distance;
  if (witness.checker_distance && miss.cause != Cause::kExclusion) {
    witness.shortfall = std::max(0.0, miss.checker_distance - record_.pairs[miss.pair].margin);
  }

  Finding& finding = findings_[{miss.envelope, miss.pair, miss.cause}];
  if (finding.count == 0) {
    finding.id = FindingId(miss.envelope, record_.BodyNames(miss.pair), miss.cause);
    finding.envelope = miss.envelope;
    finding.pair = miss.pair;
    finding.cause = miss.cause;
    finding.count_by_sampler.resize(record_.statistics.samplers.size());
  }
  if (finding.count == 0 || Badness(witness) > Badness(finding)) {
    const std::span<const double> q = unit.configurations()[miss.sample];
    finding.q.assign(q.begin(), q.end());
    finding.sample = first_row + static_cast<std::int64_t>(miss.sample);
    finding.witness_masked = witness.witness_masked;
    finding.checker_distance = witness.checker_distance;
    finding.shortfall = witness.shortfall;
  }
  ++finding.count;
  ++finding.count_by_sampler[unit.sampler];
  if (witness.witness_masked) ++finding.masked;
  return finding;
}

std::vector<Finding> FindingTally::Findings() const {
  std::vector<Finding> findings;
  findings.reserve(findings_.size());
  for (const auto& [key, finding] : findings_) findings.push_back(finding);
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.envelope, finding.count == finding.masked,
                      -finding.shortfall.value_or(kInfinity), finding.masked - finding.count);
  });
  return findings;
}

}  // namespace nearmiss
