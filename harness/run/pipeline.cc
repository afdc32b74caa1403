#include "harness/run/pipeline.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/figures.h"
#include "base/quoting.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "harness/judge/audit_slice.h"
#include "harness/judge/judge.h"
#include "harness/judge/witnesses.h"
#include "oracles/exact/auditor.h"
#include "reports/tally/run_tally.h"

namespace nearmiss {

namespace {

// Batches in flight. Enough that a slow one does not idle the others; most hold under a megabyte.
constexpr std::size_t kBatchesPerThread = 6;

// Where the rows' size is not known beforehand, it is judged by this much of the run.
constexpr double kSecondsToJudgeSize = 3;

struct Batch {
  Schedule::Assignment assignment;
  std::vector<std::vector<JudgedUnit>> judged = {};  ///< By checker, then unit.
  std::vector<std::pair<int, std::shared_ptr<const MotionUnit>>> motions =
      {};  ///< With their part.
  std::string encoded = {};
  double seconds = 0;
  double oracle_seconds = 0;  ///< Of those.
  double checker_seconds = 0;
  bool is_void = false;  ///< It was not done, or does not count.
};
using BatchPointer = std::shared_ptr<Batch>;

/// One thread's tools for one part.
struct ThreadTools {
  explicit ThreadTools(const PreparedCell& prepared) : judge(prepared), audit(prepared) {}
  Judge judge;
  AuditSlice audit;
  double seconds = 0;  ///< On this phase, but for the audit.
};

class Pipeline {
 public:
  Pipeline(const Job& job, DoneUnits done, const Journal& journal, const WorkerSlot& slot,
           double seconds)
      : job_(job),
        journal_(journal),
        slot_(slot),
        seconds_(seconds),
        schedule_(job, std::move(done), slot.rank, slot.ranks),
        run_tally_(job.plan),
        writer_(journal, fmt::format("{}-{}", slot.name, slot.rank)) {}

  std::string Run() {
    BeginStep("Judging the samples");
    const Deadline deadline(seconds_);
    if (job_.log().keep_all && seconds_ == kInfinity) CheckRoom(KnownBytes());
    using tbb::filter_mode;
    // The audit is last, so that a slow one does not hold up the units behind it.
    tbb::parallel_pipeline(
        kBatchesPerThread * threads_,
        tbb::make_filter<void, BatchPointer>(
            filter_mode::serial_in_order,
            [&](tbb::flow_control& flow) { return Assignment(flow); }) &
            Stage(filter_mode::parallel, &Pipeline::JudgeBatch) &
            Stage(filter_mode::serial_in_order, &Pipeline::TryKeep) &
            tbb::make_filter<BatchPointer, void>(
                filter_mode::parallel, [&](const BatchPointer& batch) { Audit(*batch); }));
    if (keep_failure_) std::rethrow_exception(keep_failure_);
    // A batch that was dropped may have met a failure. After a signal, that may be the signal's
    // doing.
    for (int part = 0; part < std::ssize(job_.parts()) && !IsStopped(); ++part)
      KeepFailure(*job_.parts()[part].prepared, part, run_tally_);
    Checkpoint();
    if (problem_.empty() && IsStopped() && schedule_.HasMore()) return "it was interrupted";
    return problem_;
  }

 private:
  tbb::filter<BatchPointer, BatchPointer> Stage(tbb::filter_mode mode,
                                                void (Pipeline::*step)(Batch&)) {
    return tbb::make_filter<BatchPointer, BatchPointer>(mode, [this, step](BatchPointer batch) {
      // A step that waits for TBB tasks of its own must not start another batch on its tools.
      tbb::this_task_arena::isolate([&] { (this->*step)(*batch); });
      return batch;
    });
  }

  BatchPointer Assignment(tbb::flow_control& flow) {
    const std::scoped_lock lock(mutex_);
    std::optional<Schedule::Assignment> assignment;
    if (!IsCancelled()) assignment = schedule_.Next();
    if (assignment) return std::make_shared<Batch>(Batch{std::move(*assignment)});
    flow.stop();
    return nullptr;
  }

  void NoteProblem(const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    if (problem_.empty()) problem_ = problem;
    Deadline::Expire();
  }

  void NoteAuditFailure(const std::string& failure) {
    NoteProblem(failure);
    const std::scoped_lock lock(mutex_);
    if (audit_failure_.empty()) audit_failure_ = failure;
  }

  ThreadTools& ToolsFor(int part) {
    std::vector<std::unique_ptr<ThreadTools>>& all_tools = tools_.local();
    all_tools.resize(job_.parts().size());
    if (!all_tools[part])
      all_tools[part] = std::make_unique<ThreadTools>(*job_.parts()[part].prepared);
    return *all_tools[part];
  }

  void JudgeBatch(Batch& batch) {
    const Stopwatch busy;
    try {
      batch.is_void = IsCancelled();
      if (batch.is_void) return;
      batch.assignment.stream.sampler == kScenarios ? RunScenarios(batch) : JudgeSamples(batch);
    } catch (const Cancelled&) {
      batch.is_void = true;
    } catch (const exact::AuditFailure& disagreement) {
      batch.is_void = true;
      NoteAuditFailure(disagreement.what());
    } catch (const std::exception& failure) {
      batch.is_void = true;
      NoteProblem(failure.what());
    }
    batch.seconds = busy.Seconds();
  }

  void RunScenarios(Batch& batch) {
    const Stopwatch busy;
    const int first_part = batch.assignment.stream.part;
    for (const std::int64_t unit : batch.assignment.units) {
      std::map<const Scenarios*, std::shared_ptr<const MotionUnit>> results;
      for (int part = first_part; part < first_part + job_.parts()[first_part].checkers; ++part) {
        const Scenarios* scenarios = job_.parts()[part].scenarios;
        if (!results[scenarios]) results[scenarios] = scenarios->Run(unit);
        batch.motions.emplace_back(part, results[scenarios]);
        batch.encoded += JournalWriter::Encode({part, kScenarios, unit, 0});
      }
    }
    batch.oracle_seconds = busy.Seconds();
    batch.is_void = IsStopped();  // The signal may have reached a user's monitor too.
  }

  void JudgeSamples(Batch& batch) {
    const Stopwatch busy;
    const auto [first_part, sampler] = batch.assignment.stream;
    const int checkers = job_.parts()[first_part].checkers;
    const int repeats = job_.Repeats(first_part, sampler);
    const auto add_times = [&, first_part = first_part](double sign) {
      for (int part = first_part; part < first_part + checkers; ++part) {
        batch.oracle_seconds += sign * ToolsFor(part).judge.oracle_seconds();
        batch.checker_seconds += sign * ToolsFor(part).judge.checker_seconds();
      }
    };
    add_times(-1);
    batch.judged.resize(checkers);
    for (const std::int64_t unit : batch.assignment.units) {
      const int searched = static_cast<int>(unit % repeats);
      JudgedUnit sampled =
          ToolsFor(first_part + searched)
              .judge.Sample(*(*job_.parts()[first_part + searched].samplers)[sampler], sampler,
                            unit / repeats);
      sampled.number = unit;
      for (int checker = 0; checker < checkers; ++checker) {
        if (checker == searched) continue;
        JudgedUnit& copy = batch.judged[checker].emplace_back(sampled);
        copy.earlier_answers.clear();
        if (repeats > 1) copy.notes = nullptr;  // They are about the checker that was searched.
      }
      batch.judged[searched].push_back(std::move(sampled));
    }
    for (int checker = 0; checker < checkers; ++checker) {
      const int part = first_part + checker;
      ToolsFor(part).judge.Check(batch.judged[checker]);
      for (const JudgedUnit& unit : batch.judged[checker]) {
        SampleBlock block = MakeBlock(unit, job_.plan.parts[part].record,
                                      job_.parts()[part].prepared->campaign.log);
        block.part = part;
        batch.encoded += JournalWriter::Encode(block);
        // A batch system signals every process of a job, and that is no fault of the checker.
        if (IsStopped() && !unit.checker.failures().empty()) batch.is_void = true;
      }
    }
    add_times(1);
    ToolsFor(first_part).seconds += busy.Seconds();
  }

  /// An exception that reached TBB would leak the batches in flight, and cut their loops short.
  void TryKeep(Batch& batch) {
    if (keep_failure_) batch.is_void = true;
    try {
      if (!batch.is_void) Keep(batch);
    } catch (const std::exception&) {
      keep_failure_ = std::current_exception();
      batch.is_void = true;
      Deadline::Expire();
    }
  }

  void Keep(Batch& batch) {
    const Stopwatch busy;
    writer_.Append(batch.encoded);
    for (int checker = 0; checker < std::ssize(batch.judged); ++checker) {
      for (const JudgedUnit& unit : batch.judged[checker])
        run_tally_.Add(batch.assignment.stream.part + checker, unit);
    }
    for (const auto& [part, motion] : batch.motions) run_tally_.Add(part, *motion);
    ReportProgress(batch);
    if (since_checkpoint_.Seconds() >= job_.log().checkpoint) Checkpoint();
    const std::scoped_lock lock(mutex_);
    effort_.oracle_seconds += batch.oracle_seconds;
    effort_.checker_seconds += batch.checker_seconds;
    effort_.other_seconds +=
        busy.Seconds() + batch.seconds - batch.oracle_seconds - batch.checker_seconds;
  }

  void ReportProgress(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    schedule_.Report(batch.assignment, batch.seconds);
    if (slot_.rank > 0) return;
    const double seconds_left =
        std::clamp(seconds_ - clock_.Seconds(), 0.0, schedule_.SecondsLeft() / threads_);
    const std::int64_t done = schedule_.Reported() * slot_.ranks;
    const std::int64_t planned = schedule_.Planned() * slot_.ranks;
    if (done > 0) {
      ShowProgress(
          static_cast<double>(done) / static_cast<double>(planned),
          fmt::format("{} of {}  {}/s  {} left  {} missed", FormatCount(done), FormatCount(planned),
                      FormatCount(std::llround(static_cast<double>(done) / clock_.Seconds())),
                      FormatTime(std::round(seconds_left)),
                      FormatCount(run_tally_.NominalMisses())));
    }
    if (has_checked_room_ || clock_.Seconds() < kSecondsToJudgeSize) return;
    CheckRoom(static_cast<double>(writer_.bytes()) * (1 + seconds_left / clock_.Seconds()));
  }

  void Audit(const Batch& batch) {
    if (batch.is_void || batch.judged.empty()) return;
    ThreadTools& tools = ToolsFor(batch.assignment.stream.part);
    const std::pair before(tools.audit.samples(), tools.audit.seconds());
    try {
      tbb::this_task_arena::isolate([&] {
        for (const JudgedUnit& unit : batch.judged.front())
          tools.audit.Consider(unit, unit.number, tools.seconds);
      });
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the sample stays unaudited.
    } catch (const std::exception& disagreement) {
      NoteAuditFailure(disagreement.what());
    }
    const std::scoped_lock lock(mutex_);
    effort_.audited_samples += tools.audit.samples() - before.first;
    effort_.audit_seconds += tools.audit.seconds() - before.second;
  }

  void Checkpoint() {
    for (int part = 0; part < std::ssize(job_.parts()); ++part)
      MeasureWitnesses(*job_.parts()[part].prepared, run_tally_.Findings(part));
    {
      const std::scoped_lock lock(mutex_);
      effort_.wall_seconds[slot_.name] = clock_.Seconds();
      run_tally_.effort = effort_;
      run_tally_.audit_failure = audit_failure_;
    }
    writer_.Checkpoint(run_tally_.Save());
    since_checkpoint_ = {};
  }

  /// Of this process's rows, if all are kept.
  [[nodiscard]] double KnownBytes() const {
    return static_cast<double>(schedule_.Planned()) * job_.parts().front().checkers *
           static_cast<double>(BytesInRow(job_.plan.first().cell.joints.size()));
  }

  /// The rows stay in the journal until they are in the log too.
  void CheckRoom(double own_bytes) {
    has_checked_room_ = true;
    std::error_code unknown;
    const auto room =
        static_cast<double>(std::filesystem::space(journal_.folder(), unknown).available);
    const double needed = (2 * own_bytes - static_cast<double>(writer_.bytes())) * slot_.ranks;
    if (slot_.rank > 0 || unknown || needed <= room) return;
    Warn(
        fmt::format("the log will not fit: the run needs about {}, and {} has {} free; "
                    "{}choose another --out, or sample less",
                    FormatBytes(needed), journal_.folder().parent_path().string(),
                    FormatBytes(room), job_.log().keep_all ? "set log.keep = \"findings\", " : ""));
  }

  const Job& job_;
  const Journal& journal_;
  const WorkerSlot& slot_;
  const double seconds_;
  const int threads_ = tbb::this_task_arena::max_concurrency();
  const Stopwatch clock_;
  tbb::enumerable_thread_specific<std::vector<std::unique_ptr<ThreadTools>>> tools_;

  std::mutex mutex_;  ///< For the four that follow.
  Schedule schedule_;
  Effort effort_{.wall_seconds = {}, .threads = threads_, .processes = 1};
  std::string problem_;
  std::string audit_failure_;

  // Only Keep touches these while the threads run.
  RunTally run_tally_;
  JournalWriter writer_;
  Stopwatch since_checkpoint_;
  bool has_checked_room_ = false;
  std::exception_ptr keep_failure_;
};

}  // namespace

std::string Work(const Job& job, DoneUnits done, const Journal& journal, const WorkerSlot& slot,
                 double seconds) {
  return Pipeline(job, std::move(done), journal, slot, seconds).Run();
}

SampleBlock JudgeAgain(const Job& job, int part, int sampler, std::int64_t unit) {
  const int repeats = job.Repeats(part, sampler);
  const Job::Part& searched = job.parts()[job.parts()[part].first_part + unit % repeats];
  JudgedUnit judged =
      Judge(*searched.prepared).Sample(*(*searched.samplers)[sampler], sampler, unit / repeats);
  judged.number = unit;
  if (&searched != &job.parts()[part]) judged.earlier_answers.clear();
  const PreparedCell& prepared = *job.parts()[part].prepared;
  Judge(prepared).Check({&judged, 1});
  SampleBlock block = MakeBlock(judged, job.plan.parts[part].record, prepared.campaign.log);
  block.part = part;
  return block;
}

}  // namespace nearmiss
