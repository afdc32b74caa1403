#include "harness/campaign/run.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <mutex>

#include "harness/campaign/audit_slice.h"
#include "harness/campaign/judge.h"
#include "harness/campaign/machine.h"
#include "harness/campaign/progress.h"
#include "harness/campaign/witnesses.h"
#include "harness/prove/prove.h"
#include "harness/scenario/scenarios.h"
#include "harness/search/witness_study.h"
#include "oracles/exact/kinematics.h"
#include "reports/log/log_writer.h"
#include "reports/motion/motion_tally.h"
#include "reports/record/assessment.h"
#include "reports/record/describe_cell.h"
#include "reports/record/display.h"
#include "reports/record/tally.h"
#include "reports/search/search_tally.h"

namespace nearmiss {
namespace {

// Units in flight. Enough that one slow unit does not idle the others; each holds under a megabyte.
constexpr std::size_t kUnitsPerThread = 6;

/// The log could not be written, so there is nothing to complete.
class LogFailure : public std::runtime_error {
 public:
  LogFailure(const std::filesystem::path& log, const std::exception& cause)
      : std::runtime_error(log.string() + ": cannot write the log: " + cause.what()) {}
};

template <class Action>
auto OnLog(const std::filesystem::path& log, Action action) {
  try {
    return action();
  } catch (const std::runtime_error& cause) {
    throw LogFailure(log, cause);
  }
}

struct Work {
  int sampler = 0;
  std::int64_t unit = 0;
  std::int64_t number = 0;  ///< Over all samplers.
  std::shared_ptr<JudgedUnit> result = {};
};

struct Worker {
  explicit Worker(const Rig& rig) : judge(rig), audit(rig) {}
  Judge judge;
  AuditSlice audit;
  double seconds = 0;  ///< On all but the audit.
};

class Pipeline {
 public:
  Pipeline(const Rig& rig, const Samplers& samplers, const std::filesystem::path& log,
           const std::atomic<bool>& stop, RunRecord& record)
      : rig_(rig),
        samplers_(samplers),
        log_path_(log),
        stop_(stop),
        record_(record),
        log_(OnLog(log, [&] { return LogWriter(log, record); })),
        tally_(record, rig.campaign.acceptance, rig.checker_cap),
        search_(rig.campaign, record),
        workers_(std::cref(rig)) {}

  void Run() {
    const Stopwatch clock;
    record_.complete = Survives([&] {
                         JudgeAll();
                         RunScenarios();
                       }) &&
                       next_.sampler == std::ssize(samplers_);
    if (!record_.complete && record_.stop_reason.empty())
      record_.stop_reason = "it was interrupted";
    tally_.Finish();
    search_.Finish(record_);
    MeasureWitnesses(rig_, record_);
    StudyWitnesses(rig_, record_);
    AddProof(rig_, record_);
    if (!Survives([&] { AuditWitnesses(rig_, record_); })) record_.complete = false;
    RecordTimes(clock.Seconds());
    Assess(rig_.campaign, tally_.waivable(), record_);
    OnLog(log_path_, [&] { log_.Finish(record_); });
  }

 private:
  /// Notes why `action` failed, if it does.
  template <class Action>
  bool Survives(Action action) {
    try {
      action();
      return true;
    } catch (const LogFailure&) {
      throw;
    } catch (const std::exception& failure) {
      record_.stop_reason = failure.what();
      return false;
    }
  }

  void RunScenarios() {
    const Scenarios scenarios(rig_);
    for (const std::string& warning : scenarios.warnings()) record_.warnings.push_back(warning);
    MotionTally tally(rig_.campaign, record_);
    std::mutex mutex;
    tbb::parallel_for(std::int64_t{0}, scenarios.units(), [&](std::int64_t unit) {
      const std::shared_ptr<const MotionUnit> result = scenarios.Run(unit);
      const std::scoped_lock lock(mutex);
      tally.Add(*result);
    });
    tally.Finish(record_);
  }

  void JudgeAll() {
    std::int64_t planned = 0;
    for (const auto& sampler : samplers_) planned += sampler->planned_samples();
    Progress progress(planned);
    const auto deal = [&](tbb::flow_control& flow) {
      if (stop_ || next_.sampler == std::ssize(samplers_)) {
        flow.stop();
        return Work{};
      }
      Work work = next_;
      ++next_.number;
      if (++next_.unit == samplers_[next_.sampler]->units())
        next_ = {next_.sampler + 1, 0, next_.number};
      return work;
    };
    const auto judge = [&](Work work) {
      const Stopwatch busy;
      Worker& worker = workers_.local();
      work.result = std::make_shared<JudgedUnit>(
          worker.judge.JudgeUnit(*samplers_[work.sampler], work.sampler, work.unit));
      worker.seconds += busy.Seconds();
      return work;
    };
    const auto keep = [&](Work work) {
      const Stopwatch busy;
      OnLog(log_path_, [&] { log_.Append(*work.result); });
      tally_.Add(*work.result);
      search_.Add(*work.result);
      progress.Update(PlannedSamplesDone(), record_.statistics.counts[kNominal].false_negatives);
      workers_.local().seconds += busy.Seconds();
      return work;
    };
    // Last, so that a slow audit does not hold up the units behind it.
    const auto audit = [&](const Work& work) {
      Worker& worker = workers_.local();
      worker.audit.Consider(*work.result, work.number, worker.seconds);
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(kUnitsPerThread * tbb::this_task_arena::max_concurrency(),
                           tbb::make_filter<void, Work>(filter_mode::serial_in_order, deal) &
                               tbb::make_filter<Work, Work>(filter_mode::parallel, judge) &
                               tbb::make_filter<Work, Work>(filter_mode::serial_in_order, keep) &
                               tbb::make_filter<Work, void>(filter_mode::parallel, audit));
  }

  [[nodiscard]] std::int64_t PlannedSamplesDone() const {
    std::int64_t done = record_.Samples();
    for (const SamplerRecord& sampler : record_.statistics.samplers)
      done -= sampler.boundary_samples;
    return done;
  }

  void RecordTimes(double seconds) {
    Provenance& run = record_.provenance;
    run.seconds = seconds;
    for (const Worker& worker : workers_) {
      run.oracle_seconds += worker.judge.oracle_seconds();
      run.checker_seconds += worker.judge.checker_seconds();
      run.other_seconds +=
          worker.seconds - worker.judge.oracle_seconds() - worker.judge.checker_seconds();
      run.audit_seconds += worker.audit.seconds();
      run.audited_samples += worker.audit.samples();
    }
  }

  const Rig& rig_;
  const Samplers& samplers_;
  const std::filesystem::path& log_path_;
  const std::atomic<bool>& stop_;
  RunRecord& record_;
  LogWriter log_;
  Tally tally_;
  SearchTally search_;
  tbb::enumerable_thread_specific<Worker> workers_;
  Work next_;
};

}  // namespace

Samplers MakeSamplers(const Campaign& campaign) {
  Samplers samplers;
  for (int index = 0; index < std::ssize(campaign.samplers); ++index) {
    samplers.push_back(MakeSampler(campaign, index));
  }
  return samplers;
}

RunRecord BeginRecord(const Campaign& campaign, const Samplers& samplers) {
  RunRecord record = DescribeCampaign(campaign);
  RecordEnvironment(campaign.checker.kind, record.provenance);
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(campaign.cell, ZeroPose(campaign.cell), X_WL);
  AddDisplay(campaign.cell, X_WL, record);
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    record.statistics.samplers.push_back(
        {KindOf(campaign.samplers[i]), samplers[i]->planned_samples(), 0, {}});
    for (std::string& warning : samplers[i]->warnings())
      record.warnings.push_back(std::move(warning));
  }
  return record;
}

void Run(const Rig& rig, const Samplers& samplers, const std::filesystem::path& log,
         const std::atomic<bool>& stop, RunRecord& record) {
  Pipeline(rig, samplers, log, stop, record).Run();
}

}  // namespace nearmiss
