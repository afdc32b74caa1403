#include "harness/study/value_run.h"

#include <algorithm>

#include "base/supervision.h"
#include "harness/run/pipeline.h"
#include "harness/search/witness_study.h"
#include "reports/record/search_record.h"
#include "reports/verdict/assessment.h"
#include "samplers/sampler_kind.h"

namespace nearmiss {
namespace {

// The gravest of a part's worst-case findings, which are studied before all the others are.
constexpr std::int64_t kFindingsTriedFirst = 3;

VariedPart VariedPartOf(const PartRecord& record) {
  VariedPart part{record.phase, record.checker, record.PartName(), record.counts_masked,
                  record.worst_case_assessed};
  part.random_counts = record.statistics.random_counts;
  for (const SamplerRecord& sampler : record.statistics.samplers) {
    const bool is_steered = TraitsOfSampler(sampler.kind).asks_checker;
    part.has_steered_samplers = part.has_steered_samplers || is_steered;
    if (sampler.units_done == 0) continue;
    if (is_steered && !part.steered_counts) part.steered_counts.emplace();
    for (const Envelope envelope : kEnvelopes)
      (is_steered ? *part.steered_counts : part.counts)[envelope] += sampler.counts[envelope];
  }
  return part;
}

}  // namespace

ValueRun::ValueRun(std::string value, const Job& job)
    : value_(std::move(value)), job_(job), tally_(job.plan) {}

RunRecord ValueRun::Record(const std::string& problem) const {
  RunTally copy(job_.plan);
  copy.Merge(tally_.Save());
  return copy.Close({problem});
}

/// By a nominal miss, or by the rate of false alarms, which no steered sample counts in.
bool ValueRun::IsRejectedByCounts() const {
  const RunRecord record = Record("");
  for (int index = 0; index < std::ssize(record.parts); ++index) {
    const PartRecord& part = record.parts[index];
    const Counts& counts = part.statistics.counts[kNominal];
    if (counts.false_negatives + counts.masked_misses > 0 && job_.ForbidsAnyMiss(index))
      return true;
    for (const Criterion& row : part.assessment.criteria) {
      if (row.id == "ALARM" && row.result == Result::kFailed) return true;
    }
  }
  return false;
}

/// Worst-case misses reject a run only if some real deflection makes a contact. One such is enough.
bool ValueRun::IsRejectedByDeflection() {
  for (int part = 0; part < std::ssize(job_.parts()); ++part) {
    const PreparedCell& prepared = *job_.parts()[part].prepared;
    if (!job_.ForbidsAnyMiss(part) || !prepared.checker->abilities().is_live) continue;
    std::vector<Finding> findings = tally_.RankedFindings(part);
    const std::int64_t count = std::min<std::int64_t>(
        {std::ssize(findings), job_.plan.parts[part].most_studies, kFindingsTriedFirst});
    for (Finding& finding : std::span(findings).first(count)) {
      if (!StudyWitnesses(prepared, {&finding, 1})) return false;
      tally_.KeepStudies(part, findings);
      if (finding.study && !IsShownByBoundOnly(finding)) return true;
    }
  }
  return false;
}

std::string ValueRun::Finish(const Journal& journal, const TimeLimit& limit) {
  is_finished_ = IsRejectedByCounts();
  if (is_finished_) return "";
  std::vector<Stream> steered = StreamsOf(job_);
  std::erase_if(steered, [](const Stream& stream) { return !stream.IsSteered(); });
  Ending ending;
  if (!steered.empty()) {
    ending.problem = WorkForVerdicts(std::move(steered), {{&job_, &tally_}},
                                     "Searching for misses at " + value_, limit.SecondsLeft());
  }
  if (!ending.problem.empty() || tally_.HasWorkLeft()) return ending.problem;
  {
    const Deadline deadline(limit.SecondsLeft());
    is_finished_ = IsRejectedByCounts() || IsRejectedByDeflection();
  }
  if (is_finished_) return "";
  const bool is_cut = DoClosingSteps(job_, journal, limit, tally_, ending);
  if (!tally_.audit_failure.empty()) return tally_.audit_failure;
  is_finished_ = !is_cut && ending.problem.empty();
  return ending.problem;
}

VariedValue ValueRun::Row(const std::string& unfinished) const {
  const RunRecord record = Record(is_finished_ ? "" : unfinished);
  const std::vector<Reason> reasons = ReasonsOf(record);
  VariedValue result{value_, VerdictOf(record), reasons.empty() ? "" : reasons.front().problem, {}};
  std::ranges::transform(record.parts, std::back_inserter(result.parts), VariedPartOf);
  if (result.verdict == Verdict::kAccepted && (!is_finished_ || tally_.HasWorkLeft()))
    throw std::logic_error("a value would have been accepted before all its work was done");
  return result;
}

}  // namespace nearmiss
