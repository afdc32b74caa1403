#include "harness/run/closing.h"

#include "base/supervision.h"
#include "harness/judge/witnesses.h"
#include "harness/prove/prove.h"
#include "harness/search/witness_study.h"
#include "oracles/exact/auditor.h"
#include "reports/record/proof_record.h"

namespace nearmiss {

namespace {

constexpr double kMostProofShare = 0.5;
constexpr double kMostWitnessShare = 0.1;

bool NeedsProof(const Job& job, const Job::Part& part) {
  return part.prepared->campaign.proof.required && job.plan.first().shard.index == 0;
}

double SecondsForWitnesses(const Job& job, const TimeLimit& limit) {
  return std::min(job.parts().front().prepared->campaign.search.study_time,
                  kMostWitnessShare * limit.seconds);
}

/// Every part that needs one gets a proof, if only an undecided one. Returns whether all are whole.
bool AddProofs(const Job& job, const TimeLimit& limit, RunTally& run_tally) {
  auto left = std::ranges::count_if(job.parts(),
                                    [&](const Job::Part& part) { return NeedsProof(job, part); });
  bool is_whole = true;
  for (int part = 0; part < std::ssize(job.parts()); ++part) {
    if (!NeedsProof(job, job.parts()[part])) continue;
    const Deadline deadline((limit.SecondsLeft() - SecondsForWitnesses(job, limit)) /
                            static_cast<double>(left--));
    std::shared_ptr<const ProofRecord>& proof = run_tally.Proof(part);
    if (proof && !proof->timed_out) continue;
    proof = Prove(*job.parts()[part].prepared);
    is_whole = is_whole && !(proof->timed_out && IsCancelled());
  }
  return is_whole;
}

/// Returns false if it was cancelled.
bool AuditAllWitnesses(const Job& job, RunTally& run_tally) {
  try {
    for (int part = 0; part < std::ssize(job.parts()); ++part) {
      AuditWitnesses(*job.parts()[part].prepared, run_tally.RankedFindings(part));
      BoundDepths(*job.parts()[part].prepared, run_tally.Findings(part));
    }
  } catch (const Cancelled&) {
    return false;
  }
  return true;
}

/// The same. The effort is for the planned samples, up to `most` of each sampler.
bool SearchPairsOfPart(const Job& job, int part, const std::vector<int>& pairs, RunTally& run_tally,
                       std::optional<std::int64_t> most = {}) {
  std::int64_t planned = 0;
  for (const SamplerRecord& sampler : job.plan.parts[part].record.statistics.samplers)
    planned += std::min(sampler.planned, most.value_or(sampler.planned));
  try {
    run_tally.AddSearchedPairs(part,
                               SearchUntestedPairs(*job.parts()[part].prepared, planned, pairs));
  } catch (const Cancelled&) {
    return false;
  }
  return true;
}

/// The same. Where the time limit ended the sampling, the plan may be for far more than was done,
/// and this search is the shortest.
bool SearchAllExclusions(const Job& job, RunTally& run_tally) {
  const auto most = run_tally.HasWorkLeft() ? std::optional<std::int64_t>(1) : std::nullopt;
  bool is_whole = true;
  for (int part = 0; part < std::ssize(job.parts()); ++part) {
    const std::vector<int> pairs = run_tally.BeginSearchOfExclusions(part);
    is_whole = SearchPairsOfPart(job, part, pairs, run_tally, most) && is_whole;
  }
  return is_whole;
}

/// The same, for what that search has left.
bool SearchAllUntestedPairs(const Job& job, RunTally& run_tally) {
  for (int part = 0; part < std::ssize(job.parts()); ++part) {
    const PartRecord& record = job.plan.parts[part].record;
    std::vector<int> pairs = run_tally.PairsToSearch(part);
    if (!run_tally.HasWorkLeft())
      std::erase_if(pairs, [&](int pair) { return record.cell.pairs[pair].excluded; });
    if (!SearchPairsOfPart(job, part, pairs, run_tally)) return false;
  }
  return true;
}

/// The same.
bool StudyAllWitnesses(const Job& job, const Journal& journal, RunTally& run_tally) {
  run_tally.LoadStudies(journal.ReadStudies());
  bool is_whole = true;
  Stopwatch since_checkpoint;
  for (int part = 0; part < std::ssize(job.parts()); ++part) {
    const PreparedCell& prepared = *job.parts()[part].prepared;
    if (!prepared.checker->abilities().is_live) continue;
    std::vector<Finding> findings = run_tally.RankedFindings(part);
    const auto checkpoint = [&] {
      if (since_checkpoint.Seconds() < job.log().checkpoint) return;
      run_tally.KeepStudies(part, findings);
      journal.WriteStudies(run_tally.SaveStudies());
      since_checkpoint = {};
    };
    const auto count = std::min(std::ssize(findings), job.plan.parts[part].most_studies);
    is_whole = StudyWitnesses(prepared, std::span(findings).first(count), checkpoint) && is_whole;
    run_tally.KeepStudies(part, findings);
  }
  return is_whole;
}

}  // namespace

double SecondsForSampling(const Job& job, const TimeLimit& limit) {
  const double left = limit.SecondsLeft();
  if (left == kInfinity) return left;
  double proofs = 0;
  for (const Job::Part& part : job.parts()) {
    if (NeedsProof(job, part)) proofs += part.prepared->campaign.proof.time_limit;
  }
  return left - std::min(proofs, kMostProofShare * left) - SecondsForWitnesses(job, limit);
}

bool DoClosingSteps(const Job& job, const Journal& journal, const TimeLimit& limit,
                    RunTally& run_tally, Ending& ending) {
  bool is_proof_cut = false;
  run_tally.lacks_audit = run_tally.lacks_exclusions = run_tally.lacks_studies = true;
  try {
    // Whoever stopped the run does not want to wait.
    if (ending.problem.empty()) is_proof_cut = !AddProofs(job, limit, run_tally);
    const Deadline deadline(limit.SecondsLeft());
    run_tally.lacks_audit = !AuditAllWitnesses(job, run_tally);
    ending.audited_witnesses = !run_tally.lacks_audit;
    if (ending.problem.empty()) {
      // First, since the verdict needs it.
      run_tally.lacks_exclusions = !SearchAllExclusions(job, run_tally);
      run_tally.lacks_studies = run_tally.lacks_exclusions ||
                                !StudyAllWitnesses(job, journal, run_tally) ||
                                !SearchAllUntestedPairs(job, run_tally);
    }
  } catch (const exact::AuditFailure& disagreement) {
    run_tally.audit_failure = disagreement.what();
  } catch (const std::exception& failure) {
    ending.problem = failure.what();
  }
  const bool is_cut = is_proof_cut || run_tally.lacks_audit || run_tally.lacks_studies;
  if (IsStopped()) {
    if (is_cut && ending.problem.empty()) ending.problem = Cancelled().what();
  } else {
    for (int part = 0; part < std::ssize(job.parts()); ++part)
      KeepFailure(*job.parts()[part].prepared, part, run_tally);
  }
  return is_cut;
}

}  // namespace nearmiss
