#include "harness/run/run_store.h"

#include <fmt/core.h>

#include "base/input_error.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/run/pipeline.h"
#include "reports/compare/compare.h"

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
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& damage) {
    throw InputError(
        {place.string()},
        fmt::format("the stored work is damaged: {}; restore it, or start again with --overwrite",
                    damage.what()));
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

RunRecord RecordOfWork(const StoredWork& work, const Ending& ending) {
  RunTally run_tally(work.plan);
  for (const auto& source : work.sources) run_tally.Merge(source->State());
  return run_tally.Close(ending);
}

std::vector<PartRecord> RecordsOf(const Plan& plan) {
  return Transformed(plan.parts, &PlannedPart::record);
}

std::optional<std::string> FindMismatch(const std::vector<PartRecord>& before, const Plan& now) {
  if (before.size() != now.parts.size()) return "the phases or checkers differ";
  for (std::size_t i = 0; i < before.size(); ++i) {
    const PartRecord& is = now.parts[i].record;
    if (before[i].PartName() != is.PartName()) return "the phases or checkers differ";
    Provenance was = before[i].provenance;
    was.machine = is.provenance.machine;
    const std::vector<std::string> differences = FindDifferences(was, is.provenance);
    if (!differences.empty()) return differences.front();
  }
  return std::nullopt;
}

void RunStore::Repair(const Job& job) const {
  BeginStep("Checking the journal");
  for (const DamagedUnit& damaged :
       ReadStored(journal_.folder(), [&] { return journal_.FindDamage(); })) {
    const SampleBlock& block = damaged.block;
    const std::string unit = fmt::format("unit {} of sampler {}", block.unit, block.sampler);
    if (!Journal::Repair(damaged, JudgeAgain(job, static_cast<int>(block.part),
                                             static_cast<int>(block.sampler), block.unit))) {
      throw InputError({damaged.file.string()},
                       "the rows of " + unit +
                           " are damaged, and judging it again gives other answers than were "
                           "counted; restore the file, or start again with --overwrite");
    }
    Warn(Place{damaged.file.string()}.Say("the rows of " + unit +
                                          " were damaged, so it was judged again"));
  }
}

RunRecord RunStore::Close(StoredWork work, Ending ending, RunFolder& folder, const Job* job,
                          const TimeLimit& limit) const {
  const Stopwatch closing;
  // Waivers lapse by the last day on which any of the work began.
  for (PlannedPart& part : work.plan.parts) {
    std::string& last = part.record.provenance.last_started;
    if (job != nullptr) last = std::max(last, job->plan.first().provenance.started);
  }
  RunTally run_tally(work.plan);
  for (const auto& source : work.sources) run_tally.Merge(source->State());
  const bool is_cut = job != nullptr && DoClosingSteps(*job, journal_, limit, run_tally, ending);
  run_tally.effort.wall_seconds[NewRunName()] = closing.Seconds();
  std::optional<std::string> state;
  if (work.plan.is_shard || is_cut || run_tally.lacks_studies || run_tally.HasWorkLeft() ||
      !ending.problem.empty() || !run_tally.audit_failure.empty())
    state = run_tally.Save();
  const std::vector<KeptRows> sampled = run_tally.SampledRows();
  RunRecord record = run_tally.Close(ending);
  // The earlier ones were heard when the run began.
  const std::vector<std::string> heard = RunRecord{RecordsOf(work.plan)}.Warnings();
  for (const std::string& warning : record.Warnings()) {
    if (std::ranges::count(heard, warning) == 0) Warn(warning);
  }

  const fs::path draft = folder.output.Draft(log_.filename());
  try {
    WriteLog(draft, work, sampled, state, record);
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error(
        fmt::format("{}: cannot write the log: {}", log_.string(), cause.what()));
  }
  folder.WriteReports(record, log_);
  folder.output.Commit();
  journal_.Remove();
  return record;
}

}  // namespace nearmiss
