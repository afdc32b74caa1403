#include "harness/campaign/store.h"

#include <fmt/core.h>
#include "harness/campaign/stopwatch.h"
#include "harness/campaign/witnesses.h"
#include "harness/prove/prove.h"
#include "harness/search/witness_study.h"
#include "model/io/input_error.h"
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

void ExamineWitnesses(const Job& job, Ledger& ledger, Ending& ending) {
  try {
    for (int part = 0; part < std::ssize(job.parts()); ++part) {
      const Rig& rig = *job.parts()[part].rig;
      RunRecord draft = ledger.Draft(part);
      AuditWitnesses(rig, draft);
      if (!ending.problem.empty()) continue;  // Whoever stopped the run does not want to wait.
      if (rig.checker->abilities().is_live) StudyWitnesses(rig, draft);
      if (draft.shard.index == 0 && !draft.proof) AddProof(rig, draft);
      ledger.Adopt(part, draft);
      KeepFailure(rig, part, ledger);
    }
    ending.audited_witnesses = true;
  } catch (const exact::AuditFailure& disagreement) {
    ledger.audit_failure = disagreement.what();
  } catch (const std::exception& failure) {
    ending.problem = failure.what();
  }
}

}  // namespace

Store::Store(fs::path log) : log_(std::move(log)), journal_(Journal::Beside(log_)) {}

std::optional<std::pair<std::string, std::int64_t>> Store::LogLineage() const {
  if (!fs::exists(log_)) return std::nullopt;
  try {
    return ReadLineage(log_);
  } catch (const InputError&) {
    return std::nullopt;  // It is what --overwrite was to replace; Read notices if it is needed.
  }
}

bool Store::IsLogBehind() const {
  if (!journal_.Exists()) return false;
  const Plan plan = ReadStored(journal_.folder(), [&] { return journal_.ReadPlan(); });
  const auto lineage = LogLineage();
  return !lineage || lineage->first != plan.run || lineage->second < plan.generation;
}

std::optional<StoredWork> Store::Read() const {
  if (!IsLogBehind()) return fs::exists(log_) ? ReadLogWork(log_) : std::nullopt;
  return ReadStored(journal_.folder(), [&] {
    StoredWork work{journal_.ReadPlan(), journal_.ReadSources()};
    if (work.plan.generation == 0) return work;
    std::optional<StoredWork> earlier;
    if (LogLineage() == std::pair(work.plan.run, work.plan.generation - 1))
      earlier = ReadLogWork(log_);
    if (!earlier)
      throw std::runtime_error("the log that this journal continues is gone or unreadable");
    work.sources.push_back(std::move(earlier->sources.front()));
    return work;
  });
}

RunRecord Store::Close(StoredWork work, const Job* job, Ending ending) const {
  const Stopwatch closing;
  Ledger ledger(work.plan);
  for (const auto& source : work.sources) ledger.Merge(source->State());
  if (job != nullptr) ExamineWitnesses(*job, ledger, ending);
  ledger.effort.wall_seconds[NewRunName()] = closing.Seconds();
  std::optional<std::string> state;
  if (work.plan.is_shard || ledger.HasWorkLeft() || !ending.problem.empty() ||
      !ledger.audit_failure.empty())
    state = ledger.Save();
  RunRecord record = ledger.Close(ending);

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

RunRecord Peek(const StoredWork& work, const Ending& ending) {
  Ledger ledger(work.plan);
  for (const auto& source : work.sources) ledger.Merge(source->State());
  return ledger.Close(ending);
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
