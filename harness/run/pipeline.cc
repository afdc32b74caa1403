#include "harness/run/pipeline.h"

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/figures.h"
#include "base/parallel.h"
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
  // By the stream's part, then by unit.
  std::vector<std::vector<JudgedUnit>> judged = {};
  std::vector<std::vector<std::shared_ptr<const MotionUnit>>> motions = {};
  std::string encoded = {};
  std::vector<UnitRun> without_rows = {};  ///< Of bounded logs, whose rows are in the tally.
  double seconds = 0;
  double oracle_seconds = 0;  ///< Of those.
  double checker_seconds = 0;
  bool is_void = false;  ///< It was not done, or does not count.
};
using BatchPointer = std::shared_ptr<Batch>;

/// One thread's tools for one part.
struct ThreadTools {
  ThreadTools(const PreparedCell& prepared, Judge::Need first_need)
      : judge(prepared), audit(prepared), need(first_need) {}
  Judge judge;
  AuditSlice audit;
  Judge::Need need;
  double seconds = 0;  ///< On this phase, but for the audit.
};

/// Where the rows of a run go.
struct RowStore {
  const Job& job;
  const Journal& journal;
  JournalWriter writer;
};

bool HasNominalMiss(const JudgedUnit& unit) {
  return std::ranges::count(unit.misses, kNominal, &Miss::envelope) > 0;
}

class Pipeline {
 public:
  /// With a `store`, its job is the only one.
  Pipeline(std::vector<Stream> streams, DoneUnits done, JobTallies tallies, RowStore* store,
           WorkerSlot slot, double seconds)
      : slot_(std::move(slot)),
        seconds_(seconds),
        schedule_(std::move(streams), std::move(done), slot_, threads_),
        tallies_(std::move(tallies)),
        store_(store) {}

  std::string Run(const std::string& step) {
    BeginStep(step);
    const Deadline deadline(seconds_);
    if (store_ != nullptr && store_->job.log().keep_all && seconds_ == kInfinity)
      CheckRoom(KnownBytes());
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
    for (const auto& [job, tally] : tallies_) {
      for (int part = 0; part < std::ssize(job->parts()) && !IsStopped(); ++part)
        KeepFailure(*job->parts()[part].prepared, part, *tally);
    }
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

  ThreadTools& ToolsFor(const StreamPart& taker) {
    const PreparedCell* prepared = taker.part().prepared;
    const Judge::Need need = store_ != nullptr ? Judge::Need::kReport : Judge::Need::kVerdict;
    return tools_.Local().try_emplace(prepared, *prepared, need).first->second;
  }

  void JudgeBatch(Batch& batch) {
    const Stopwatch busy;
    try {
      batch.is_void = IsCancelled();
      if (batch.is_void) return;
      batch.assignment.stream->sampler == kScenarios ? RunScenarios(batch) : JudgeSamples(batch);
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
    const std::vector<StreamPart>& takers = batch.assignment.stream->parts;
    batch.motions.resize(takers.size());
    for (const std::int64_t unit : batch.assignment.units) {
      std::map<const Scenarios*, std::shared_ptr<const MotionUnit>> results;
      for (std::size_t i = 0; i < takers.size(); ++i) {
        const Scenarios* scenarios = takers[i].scenarios;
        if (!results[scenarios]) results[scenarios] = scenarios->Run(unit);
        batch.motions[i].push_back(results[scenarios]);
        batch.encoded += JournalWriter::Encode({takers[i].index, kScenarios, unit, 0});
      }
    }
    batch.oracle_seconds = busy.Seconds();
    batch.is_void = IsStopped();  // The signal may have reached a user's monitor too.
  }

  void JudgeSamples(Batch& batch) {
    const Stopwatch busy;
    const Stream& stream = *batch.assignment.stream;
    const int sampler = stream.sampler;
    const auto checkers = static_cast<int>(stream.parts.size());
    const int repeats = stream.first().job->Repeats(stream.first().index, sampler);
    const auto add_times = [&](double sign) {
      for (const StreamPart& taker : stream.parts) {
        batch.oracle_seconds += sign * ToolsFor(taker).judge.oracle_seconds();
        batch.checker_seconds += sign * ToolsFor(taker).judge.checker_seconds();
      }
    };
    add_times(-1);
    batch.judged.resize(checkers);
    for (const std::int64_t unit : batch.assignment.units) {
      const int searched = static_cast<int>(unit % repeats);
      const StreamPart& source = stream.parts[searched];
      JudgedUnit sampled = ToolsFor(source).judge.Sample(*(*source.part().samplers)[sampler],
                                                         sampler, unit / repeats);
      sampled.number = unit;
      for (int checker = 0; checker < checkers; ++checker) {
        if (checker == searched) continue;
        JudgedUnit& copy = batch.judged[checker].emplace_back(sampled);
        copy.earlier_answers.clear();
        if (repeats > 1) copy.notes = nullptr;  // They are about the checker that was searched.
      }
      batch.judged[searched].push_back(std::move(sampled));
    }
    for (int checker = 0; checker < checkers; ++checker)
      Check(stream.parts[checker], batch.judged[checker], batch);
    add_times(1);
    ToolsFor(stream.first()).seconds += busy.Seconds();
  }

  void Check(const StreamPart& taker, std::span<JudgedUnit> units, Batch& batch) {
    ThreadTools& tools = ToolsFor(taker);
    tools.judge.Check(units, tools.need);
    for (const JudgedUnit& unit : units) {
      if (store_ != nullptr) {
        SampleBlock block =
            MakeBlock(unit, taker.planned().cell, taker.part().prepared->campaign.log);
        block.part = taker.index;
        if (taker.planned().rows_per_group == 0) {
          batch.encoded += JournalWriter::Encode(block, block.rows);
        } else {
          batch.without_rows.push_back(static_cast<const UnitRun&>(block));
        }
      } else if (HasNominalMiss(unit) && taker.job->ForbidsAnyMiss(taker.index)) {
        tools.need = Judge::Need::kCounts;
      }
      // A batch system signals every process of a job, and that is no fault of the checker.
      if (IsStopped() && !unit.checker.failures().empty()) batch.is_void = true;
    }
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
    if (store_ != nullptr) store_->writer.Append(batch.encoded);
    for (const UnitRun& unit : batch.without_rows) store_->writer.Append(unit);
    const std::vector<StreamPart>& takers = batch.assignment.stream->parts;
    for (std::size_t i = 0; i < batch.judged.size(); ++i) {
      for (const JudgedUnit& unit : batch.judged[i])
        tallies_.at(takers[i].job)->Add(takers[i].index, unit);
    }
    for (std::size_t i = 0; i < batch.motions.size(); ++i) {
      for (const auto& motion : batch.motions[i])
        tallies_.at(takers[i].job)->Add(takers[i].index, *motion);
    }
    ReportProgress(batch);
    if (store_ != nullptr && since_checkpoint_.Seconds() >= store_->job.log().checkpoint)
      Checkpoint();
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
    const std::int64_t done = schedule_.Reported();
    const std::int64_t planned = schedule_.Planned();
    if (done > 0) {
      const std::string missed =
          tallies_.size() == 1
              ? fmt::format("  {} missed", FormatCount(tallies_.begin()->second->NominalMisses()))
              : "";
      ShowProgress(
          static_cast<double>(done) / static_cast<double>(planned),
          fmt::format("{} of {}  {}/s  {} left{}", FormatCount(done), FormatCount(planned),
                      FormatCount(std::llround(static_cast<double>(done) / clock_.Seconds())),
                      FormatTime(std::round(seconds_left)), missed));
    }
    if (store_ == nullptr || has_checked_room_ || clock_.Seconds() < kSecondsToJudgeSize) return;
    CheckRoom(static_cast<double>(store_->writer.bytes()) * (1 + seconds_left / clock_.Seconds()));
  }

  void Audit(const Batch& batch) {
    if (batch.is_void || batch.judged.empty()) return;
    ThreadTools& tools = ToolsFor(batch.assignment.stream->first());
    const std::pair before(tools.audit.samples(), tools.audit.seconds());
    try {
      tbb::this_task_arena::isolate([&] {
        for (const JudgedUnit& unit : batch.judged.front())
          tools.audit.Consider(unit, tools.seconds);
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
    for (const auto& [job, tally] : tallies_) {
      for (int part = 0; part < std::ssize(job->parts()); ++part)
        MeasureWitnesses(*job->parts()[part].prepared, tally->Findings(part));
      const std::scoped_lock lock(mutex_);
      effort_.wall_seconds[slot_.name] = clock_.Seconds();
      tally->effort = effort_;
      tally->audit_failure = audit_failure_;
    }
    if (store_ != nullptr) store_->writer.Checkpoint(tallies_.at(&store_->job)->Save());
    since_checkpoint_ = {};
  }

  /// Of an even share of the rows, if all are kept.
  [[nodiscard]] double KnownBytes() const {
    return static_cast<double>(schedule_.Planned()) / slot_.ranks *
           store_->job.parts().front().checkers *
           static_cast<double>(BytesInRow(store_->job.plan.first().cell.joints.size()));
  }

  /// The rows stay in the journal until they are in the log too.
  void CheckRoom(double own_bytes) {
    has_checked_room_ = true;
    const std::filesystem::path& folder = store_->journal.folder();
    std::error_code unknown;
    const auto room = static_cast<double>(std::filesystem::space(folder, unknown).available);
    const double needed =
        (2 * own_bytes - static_cast<double>(store_->writer.bytes())) * slot_.ranks;
    if (slot_.rank > 0 || unknown || needed <= room) return;
    Warn(
        fmt::format("the log will not fit: the run needs about {}, and {} has {} free; "
                    "{}choose another --out, or sample less",
                    FormatBytes(needed), folder.parent_path().string(), FormatBytes(room),
                    store_->job.log().keep_all ? "set log.keep = \"findings\", "
                                               : "set log.keep = \"sample\", "));
  }

  const WorkerSlot slot_;
  const double seconds_;
  const int threads_ = tbb::this_task_arena::max_concurrency();
  const Stopwatch clock_;
  PerThread<std::map<const PreparedCell*, ThreadTools>> tools_;

  std::mutex mutex_;  ///< For the four that follow.
  Schedule schedule_;
  Effort effort_{.wall_seconds = {}, .threads = threads_, .processes = 1};
  std::string problem_;
  std::string audit_failure_;

  // Only Keep touches these while the threads run.
  JobTallies tallies_;
  RowStore* store_;  ///< Null if only verdicts are wanted.
  Stopwatch since_checkpoint_;
  bool has_checked_room_ = false;
  std::exception_ptr keep_failure_;
};

}  // namespace

std::string Work(const Job& job, DoneUnits done, const Journal& journal, const WorkerSlot& slot,
                 double seconds) {
  RunTally tally(job.plan);
  RowStore store{job, journal, {journal, fmt::format("{}-{}", slot.name, slot.rank)}};
  return Pipeline(StreamsOf(job), std::move(done), {{&job, &tally}}, &store, slot, seconds)
      .Run("Judging the samples");
}

std::string WorkForVerdicts(std::vector<Stream> streams, const JobTallies& tallies,
                            const std::string& step, double seconds) {
  DoneUnits none(streams.size());
  return Pipeline(std::move(streams), std::move(none), tallies, nullptr, {}, seconds).Run(step);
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
  SampleBlock block = MakeBlock(judged, job.plan.parts[part].record.cell, prepared.campaign.log);
  block.part = part;
  return block;
}

}  // namespace nearmiss
