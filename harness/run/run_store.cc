#include "harness/run/run_store.h"

#include <fmt/core.h>
#include "base/files.h"
#include "base/input_error.h"
#include "base/stopwatch.h"
#include "harness/judge/witnesses.h"
#include "harness/prove/prove.h"
#include "harness/search/witness_study.h"
#include "oracles/exact/auditor.h"
#include "reports/compare/campaign_changes.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

/// Runs `read`, and turns damage into an InputError.
template <class Read>
auto ReadStored(const fs::path& place, Read read) {
  try {
    return read();
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& damage) {
    throw InputError(
        {place.string()},
        fmt::format("the stored work is damaged: {}; restore it, or start again with --overwrite",
                    damage.what()));
  }
}

void ExamineWitnesses(const Job& job, RunTally& run_tally, Ending& ending) {
  try {
    for (int part = 0; part < std::ssize(job.parts()); ++part) {
      const PreparedCell& prepared = *job.parts()[part].prepared;
      RunRecord draft = run_tally.Draft(part);
      AuditWitnesses(prepared, draft);
      if (!ending.problem.empty()) continue;  // Whoever stopped the run does not want to wait.
      if (prepared.checker->abilities().is_live) StudyWitnesses(prepared, draft);
      if (draft.shard.index == 0 && !draft.proof) AddProof(prepared, draft);
      run_tally.Adopt(part, draft);
      KeepFailure(prepared, part, run_tally);
    }
    ending.audited_witnesses = true;
  } catch (const exact::AuditFailure& disagreement) {
    run_tally.audit_failure = disagreement.what();
  } catch (const std::exception& failure) {
    ending.problem = failure.what();
  }
}

}  // namespace

RunStore::RunStore(fs::path log) : log_(std::move(log)), journal_(Journal::Beside(log_)) {}

std::optional<std::pair<std::string, std::int64_t>> RunStore::JournalOfLog() const {
  if (!fs::exists(log_)) return std::nullopt;
  try {
    return ReadJournalOfLog(log_);
  } catch (const InputError&) {
    return std::nullopt;  // It is what --overwrite was to replace; Read notices if it is needed.
  }
}

bool RunStore::IsLogBehind() const {
  if (!journal_.Exists()) return false;
  const Plan plan = ReadStored(journal_.folder(), [&] { return journal_.ReadPlan(); });
  const auto origin = JournalOfLog();
  return !origin || origin->first != plan.run || origin->second < plan.generation;
}

std::optional<StoredWork> RunStore::Read() const {
  if (!IsLogBehind()) return fs::exists(log_) ? ReadLogWork(log_) : std::nullopt;
  return ReadStored(journal_.folder(), [&] {
    StoredWork work{journal_.ReadPlan(), journal_.ReadSources()};
    if (work.plan.generation == 0) return work;
    std::optional<StoredWork> earlier;
    if (JournalOfLog() == std::pair(work.plan.run, work.plan.generation - 1))
      earlier = ReadLogWork(log_);
    if (!earlier)
      throw std::runtime_error("the log that this journal continues is gone or unreadable");
    work.sources.push_back(std::move(earlier->sources.front()));
    return work;
  });
}

RunRecord RunStore::Close(StoredWork work, const Job* job, Ending ending) const {
  const Stopwatch closing;
  RunTally run_tally(work.plan);
  for (const auto& source : work.sources) run_tally.Merge(source->State());
  if (job != nullptr) ExamineWitnesses(*job, run_tally, ending);
  run_tally.effort.wall_seconds[NewRunName()] = closing.Seconds();
  std::optional<std::string> state;
  if (work.plan.is_shard || run_tally.HasWorkLeft() || !ending.problem.empty() ||
      !run_tally.audit_failure.empty())
    state = run_tally.Save();
  RunRecord record = run_tally.Close(ending);

  const fs::path draft = log_.string() + ".partial";
  std::error_code ignored;
  fs::remove(draft, ignored);
  try {
    WriteLog(draft, work, state, record);
    CommitFile(draft, log_);
  } catch (const std::runtime_error& cause) {
    fs::remove(draft, ignored);
    throw std::runtime_error(
        fmt::format("{}: cannot write the log: {}", log_.string(), cause.what()));
  }
  journal_.Remove();
  return record;
}

RunRecord RecordOfWork(const StoredWork& work, const Ending& ending) {
  RunTally run_tally(work.plan);
  for (const auto& source : work.sources) run_tally.Merge(source->State());
  return run_tally.Close(ending);
}

std::vector<const RunRecord*> RecordsOf(const Plan& plan) {
  std::vector<const RunRecord*> records;
  records.reserve(plan.parts.size());
  for (const PlannedPart& part : plan.parts) records.push_back(&part.record);
  return records;
}

std::optional<std::string> FindMismatch(const std::vector<const RunRecord*>& before,
                                        const Plan& now) {
  if (before.size() != now.parts.size()) return "the phases or checkers differ";
  for (std::size_t i = 0; i < before.size(); ++i) {
    const RunRecord& is = now.parts[i].record;
    if (before[i]->PartName() != is.PartName()) return "the phases or checkers differ";
    Provenance was = before[i]->provenance;
    was.machine = is.provenance.machine;
    const std::vector<std::string> differences = FindDifferences(was, is.provenance);
    if (!differences.empty()) return differences.front();
  }
  return std::nullopt;
}

}  // namespace nearmiss
