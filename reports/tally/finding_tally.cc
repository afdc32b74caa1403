#include "reports/tally/finding_tally.h"

#include <algorithm>
#include <cmath>

#include "base/stable_sort.h"
#include "base/transformed.h"

namespace nearmiss {
namespace {

/// Larger is worse. Where no margin would do, the best evidence is a miss that nothing masks, with
/// the model's shapes deepest in each other.
std::tuple<bool, double, double> Badness(const Finding& finding) {
  if (finding.shortfall) return {false, *finding.shortfall, finding.witness_masked ? 0 : 1};
  return {true, finding.witness_masked ? 0 : 1, -finding.checker_distance.value_or(0)};
}

bool IsWorse(const Finding& one, const Finding& other) {
  return std::pair(Badness(one), other.origin) > std::pair(Badness(other), one.origin);
}

}  // namespace

FindingTally::FindingTally(const CellRecord& cell, std::size_t samplers,
                           std::set<std::string> waived)
    : cell_(cell), samplers_(samplers), waived_(std::move(waived)) {}

void FindingTally::Add(const JudgedUnit& unit, std::int64_t first_row) {
  for (const auto& failure : unit.checker.failures()) {
    AddMiss(unit, {failure.first, kNominal, kNone, Cause::kFailure, std::nan("")}, first_row);
  }
  for (auto miss = unit.misses.begin(); miss != unit.misses.end();) {
    const Miss& first = *miss;
    std::set<std::string> ids;
    bool all_waived = true;
    for (; miss != unit.misses.end() && miss->sample == first.sample &&
           miss->envelope == first.envelope;
         ++miss) {
      const Finding& finding = AddMiss(unit, *miss, first_row);
      all_waived = all_waived && (waived_.contains(finding.id) ||
                                  (miss->is_renamed && waived_.contains(finding.former_id)));
      if (all_waived) ids.insert(finding.id);
    }
    if (!all_waived) continue;
    Counts& counts = waivable_[first.envelope][ids];
    ++(unit.checker.at(first.sample, first.envelope).raised ? counts.masked_misses
                                                            : counts.false_negatives);
  }
}

const Finding& FindingTally::AddMiss(const JudgedUnit& unit, const Miss& miss,
                                     std::int64_t first_row) {
  Finding one;
  one.envelope = miss.envelope;
  one.pair = miss.pair;
  one.cause = miss.cause;
  one.witness_masked = unit.checker.at(miss.sample, miss.envelope).raised;
  one.distance_unknown = std::isnan(miss.checker_distance);
  if (std::isfinite(miss.checker_distance)) one.checker_distance = miss.checker_distance;
  one.shortfall = miss.Shortfall();
  if (miss.is_renamed) one.renamed_shortfall = one.shortfall.value_or(Finding::kNoMargin);
  one.origin = {unit.sampler, unit.number, static_cast<std::int64_t>(miss.sample)};
  one.sample = first_row + one.origin[2];
  one.count = 1;
  one.masked = one.witness_masked ? 1 : 0;

  const std::array origin = one.origin;
  Finding& finding = Absorb(std::move(one));
  ++finding.count_by_sampler[unit.sampler];
  if (finding.origin == origin) {
    const std::span<const double> q = unit.configurations()[miss.sample];
    finding.q.assign(q.begin(), q.end());
    if (miss.cause == Cause::kFailure) finding.failure = unit.checker.failures().at(miss.sample);
  }
  return finding;
}

void FindingTally::AddUnsampledFailure(std::vector<double> q, std::string how) {
  Finding unsampled;
  unsampled.pair = kNone;
  unsampled.cause = Cause::kFailure;
  unsampled.distance_unknown = true;
  unsampled.origin.fill(
      std::numeric_limits<std::int64_t>::max());  // Any sample is a better witness.
  unsampled.sample = -1;
  unsampled.q = std::move(q);
  unsampled.failure = std::move(how);
  Absorb(std::move(unsampled));
}

Finding& FindingTally::Absorb(Finding more) {
  if (more.renamed_shortfall == Finding::kNoMiss)
    more.kept_shortfall = more.shortfall.value_or(Finding::kNoMargin);
  Finding& finding = findings_[{more.envelope, more.pair, more.cause}];
  const bool is_new = finding.id.empty();
  if (is_new) {
    finding.id = FindingId(more.envelope, cell_.BodyNames(more.pair), more.cause);
    finding.count_by_sampler.resize(samplers_);
  }
  if (is_new || IsWorse(more, finding)) {
    std::swap(finding, more);
    std::swap(finding.id, more.id);
    std::swap(finding.former_id, more.former_id);
    std::swap(finding.count_by_sampler, more.count_by_sampler);
  }
  finding.renamed_shortfall = std::max(finding.renamed_shortfall, more.renamed_shortfall);
  finding.kept_shortfall = std::max(finding.kept_shortfall, more.kept_shortfall);
  if (finding.renamed_shortfall != Finding::kNoMiss && finding.former_id.empty()) {
    finding.former_id =
        FindingId(finding.envelope, cell_.BodyNames(finding.pair), Cause::kDeflection);
  }
  finding.count += more.count;
  finding.masked += more.masked;
  for (std::size_t i = 0; i < more.count_by_sampler.size(); ++i) {
    finding.count_by_sampler.at(i) += more.count_by_sampler[i];
  }
  return finding;
}

std::vector<Finding*> FindingTally::InPlace() {
  return Transformed(findings_, [](auto& entry) { return &entry.second; });
}

std::vector<Finding> FindingTally::Findings() const {
  std::vector<Finding> findings =
      Transformed(findings_, [](const auto& entry) { return entry.second; });
  StableSort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.cause != Cause::kFailure, finding.envelope,
                      finding.count == finding.masked, -finding.shortfall.value_or(kInfinity),
                      finding.masked - finding.count);
  });
  return findings;
}

}  // namespace nearmiss
