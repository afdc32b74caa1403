#include "harness/run/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/bytes.h"
#include "base/files.h"
#include "base/input_error.h"
#include "base/supervision.h"
#include "harness/run/mpi_group.h"
#include "harness/run/pipeline.h"
#include "harness/run/run_folder.h"
#include "harness/run/run_store.h"
#include "reports/log/log_reader.h"

namespace nearmiss {

namespace {

namespace fs = std::filesystem;

constexpr char kBadInput = 'I';
constexpr char kCancelled = 'C';
constexpr char kOtherError = 'E';
constexpr std::size_t kMostShardsNamed = 50;

constexpr const char* kKilled = "it was killed, or could not write its log";

std::string ShardInWords(const Shard& shard, bool is_shard) {
  return is_shard ? fmt::format("shard {}/{}", shard.index, shard.count) : "the whole campaign";
}

bool IsRunning(const RunStore& store) {
  return !FolderLock(FolderOf(store.log())).is_held() || store.journal().IsInUse();
}

class Session {
 public:
  Session(const SessionOptions& options, const TimeLimit& limit)
      : options_(options), limit_(limit), group_(options.joins_mpi) {}

  std::optional<SessionResult> Run(const std::function<CampaignParts()>& read) {
    const bool is_first = group_.rank() == 0;
    std::string briefing;
    std::string problem;
    const bool has_worked =
        OnAllRanks([&] {
          CampaignParts parts = read();
          RequireWork(parts);
          job_.emplace(PrepareParts(std::move(parts))).plan.SetShard(options_.shard);
        }) &&
        OnAllRanks([&] {
          if (!is_first) return;
          briefing = Prepare();
          if (!briefing.empty()) Warn(RunRecord{RecordsOf(job_->plan)}.Warnings());
        }) &&
        OnAllRanks([&] {
          group_.Broadcast(briefing);
          if (briefing.empty()) return;
          group_.WithCounters([&](const TakeNumbers& take) { problem = DoShare(briefing, take); });
        });
    if (has_worked) problem = group_.FirstOf(problem);
    group_.Leave();
    if (!is_first) return std::nullopt;
    if (!has_worked) Rethrow();

    const RunStore store(folder_->log());
    if (!finished_) return SessionResult{Close(store, problem), folder_->output.folder()};
    folder_->WriteReports(*finished_, store.log());
    folder_->output.Commit();
    return SessionResult{std::move(*finished_), folder_->output.folder()};
  }

 private:
  /// Runs a step on every rank, and says whether it went well on all.
  bool OnAllRanks(const std::function<void()>& step) {
    try {
      step();
    } catch (const Cancelled&) {
      error_ = kCancelled;
    } catch (const InputError& error) {
      error_ = kBadInput + std::string(error.what());
    } catch (const std::exception& error) {
      error_ = kOtherError + std::string(error.what());
    }
    error_ = group_.FirstOf(error_);
    return error_.empty();
  }

  [[noreturn]] void Rethrow() const {
    const std::string text = error_.substr(1);
    if (error_.front() == kBadInput) throw InputError(text);
    if (error_.front() == kCancelled) throw Cancelled();
    throw std::runtime_error(text);
  }

  /// Takes the folder, and returns what every rank must know; nothing if the run is finished.
  std::string Prepare() {
    Plan& plan = job_->plan;
    ThrowIfStopped();
    folder_.emplace(options_.out ? *options_.out : RunFolder::MakeFresh(plan.first().name),
                    InputsOf(plan.first().provenance));
    folder_->Reserve(plan.parts.size(), options_.overwrite || options_.resume);
    const RunStore store(folder_->log());
    std::optional<StoredWork> earlier;
    if (options_.resume) {
      earlier = store.Read();
      if (!earlier && fs::exists(store.log())) return TakeFinished(store);
    }
    DoneUnits done(StreamsOf(*job_).size());
    if (earlier) {
      RequireSameRun(RecordsOf(earlier->plan), earlier->plan.is_shard);
      if (store.IsLogBehind()) store.Repair(*job_);
      if (!store.IsLogBehind() || earlier->plan.generation > 0) RequireUnedited(store.log());
      done = FindDoneUnits(*job_, earlier->sources);
    }
    KeepWork();
    if (!earlier) {
      store.journal().Create(plan);
    } else if (!store.IsLogBehind()) {
      ++earlier->plan.generation;
      store.journal().Create(earlier->plan);
    }

    ByteWriter briefing;
    briefing.PutAll(fs::absolute(store.log()).string());
    briefing.PutAll(NewRunName());
    for (const std::string& units : done) briefing.PutAll(units);
    return std::move(briefing.bytes);
  }

  std::string TakeFinished(const RunStore& store) {
    finished_ = LogReader(store.log()).run();
    if (!std::ranges::all_of(finished_->parts, &PartRecord::complete)) {
      throw InputError({store.log().string()},
                       "this log keeps nothing to resume from; start again with --overwrite");
    }
    RequireSameRun(finished_->parts, false);
    store.journal().Remove();
    Warn("the run in this folder was finished already, so the checker was not asked again");
    return "";
  }

  [[nodiscard]] std::optional<std::string> FindOtherWork(const std::vector<PartRecord>& before,
                                                         bool was_shard) const {
    const Plan& plan = job_->plan;
    std::optional<std::string> mismatch = FindMismatch(before, plan);
    const std::string was = ShardInWords(before.front().shard, was_shard);
    const std::string is = ShardInWords(plan.first().shard, plan.is_shard);
    if (!mismatch && was != is) mismatch = fmt::format("it ran {}, and this is {}", was, is);
    return mismatch;
  }

  void RequireSameRun(const std::vector<PartRecord>& before, bool was_shard) const {
    const std::optional<std::string> mismatch = FindOtherWork(before, was_shard);
    if (!mismatch) return;
    throw InputError({folder_->output.folder().string()},
                     fmt::format("cannot resume, since the inputs have changed: {}; put them back, "
                                 "or start again with --overwrite",
                                 *mismatch));
  }

  std::string DoShare(std::string_view briefing, const TakeNumbers& take) {
    ByteReader in{briefing};
    std::string log;
    WorkerSlot slot{"", group_.rank(), group_.size(), take};
    in.TakeAll(log);
    in.TakeAll(slot.name);
    DoneUnits done;
    while (!in.bytes.empty()) in.TakeAll(done.emplace_back());
    const RunStore store(log);
    if (group_.rank() > 0) {
      const std::string rank = fmt::format("rank {}", group_.rank());
      if (!store.journal().Exists())
        throw InputError(
            {log}, rank + " cannot see this folder; choose an --out that all the machines share");
      const Plan plan = store.journal().ReadPlan();
      if (const auto mismatch = FindOtherWork(RecordsOf(plan), plan.is_shard)) {
        throw InputError({rank}, fmt::format("its inputs are not those of rank 0: {}; give every "
                                             "rank the same files and options",
                                             *mismatch));
      }
    }
    KeepWork();
    try {
      return Work(*job_, std::move(done), store.journal(), slot, SecondsForSampling(*job_, limit_));
    } catch (const std::runtime_error& unwritable) {
      return unwritable.what();
    }
  }

  RunRecord Close(const RunStore& store, const std::string& problem) {
    try {
      return store.Close(store.Read().value(), {problem}, *folder_, &*job_, limit_);
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error(fmt::format(
          "{}{}{}. What was done is kept in {}; go on with --resume", problem,
          problem.empty() ? "" : ". ", failure.what(), store.journal().folder().string()));
    }
  }

  const SessionOptions& options_;
  const TimeLimit& limit_;
  MpiGroup group_;
  std::optional<Job> job_;
  std::optional<RunFolder> folder_;
  std::optional<RunRecord> finished_;
  std::string error_;
};

/// The shards' work, under the plan of the whole campaign.
StoredWork GatherShards(const std::vector<fs::path>& logs, Ending& ending) {
  std::optional<StoredWork> whole;
  std::map<std::int64_t, fs::path> seen;
  for (const fs::path& log : logs) {
    const auto refuse = [&](const std::string& message) {
      throw InputError({log.string()}, message);
    };
    BringLogUpToDate(log);
    const PartRecord record = LogReader(log).run().parts.front();
    std::optional<StoredWork> work = ReadLogWork(log);
    if (!work || !work->plan.is_shard)
      refuse("this is not the log of a shard; merge takes those of run --shard I/N");
    RequireUnedited(log);
    if (!whole) whole = StoredWork{work->plan};
    std::optional<std::string> mismatch = FindMismatch(RecordsOf(whole->plan), work->plan);
    const std::int64_t count = whole->plan.first().shard.count;
    if (!mismatch && record.shard.count != count)
      mismatch =
          fmt::format("that is one of {} shards, and this one of {}", count, record.shard.count);
    if (mismatch)
      refuse(fmt::format("this shard is from another campaign than {}: {}; leave one out",
                         logs.front().string(), *mismatch));
    if (const auto [first, is_new] = seen.emplace(record.shard.index, log); !is_new) {
      refuse(fmt::format("{} is repeated: {} is the same; leave one out",
                         ShardInWords(record.shard, true), first->second.string()));
    }
    if (!record.complete && ending.problem.empty()) {
      ending.problem =
          fmt::format("in {}, {}", ShardInWords(record.shard, true), record.stop_reason);
    }
    for (PlannedPart& part : whole->plan.parts) {
      Provenance& run = part.record.provenance;
      run.started = std::max(run.started, record.provenance.started);
      run.last_started = std::max(run.last_started, record.provenance.last_started);
    }
    // A shard of an older release lacks some.
    for (std::size_t i = 0; i < whole->plan.parts.size(); ++i) {
      Assumptions& all = whole->plan.parts[i].record.assumptions;
      for (const Assumption& own : work->plan.parts[i].record.assumptions) {
        const auto is_same = [&](const Assumption& other) {
          return other.Id() == own.Id() && other.status == own.status;
        };
        if (std::ranges::none_of(all, is_same)) all.push_back(own);
      }
    }
    whole->sources.push_back(std::move(work->sources.front()));
  }
  const std::int64_t count = whole->plan.first().shard.count;
  std::vector<std::int64_t> missing;
  for (std::int64_t index = 0; index < count && missing.size() < kMostShardsNamed; ++index) {
    if (!seen.contains(index)) missing.push_back(index);
  }
  if (const std::int64_t lacking = count - std::ssize(seen); lacking > 0) {
    throw InputError({"nearmiss merge"},
                     fmt::format("missing {} {}{} of {}; run {} with --shard, and name every log",
                                 lacking == 1 ? "shard" : "shards", fmt::join(missing, ", "),
                                 lacking > std::ssize(missing) ? " and more" : "", count,
                                 lacking == 1 ? "it" : "them"));
  }
  ending.audited_witnesses = ending.problem.empty();
  whole->plan.SetShard(std::nullopt);
  whole->plan.run = NewRunName();
  return std::move(*whole);
}

}  // namespace

std::optional<SessionResult> RunSession(const std::function<CampaignParts()>& read,
                                        const SessionOptions& options, const TimeLimit& limit) {
  return Session(options, limit).Run(read);
}

SessionResult MergeShards(const std::vector<fs::path>& logs, const fs::path& out, bool overwrite) {
  Ending ending;
  StoredWork work = GatherShards(logs, ending);
  std::vector<fs::path> inputs = InputsOf(work.plan.first().provenance);
  inputs.insert(inputs.end(), logs.begin(), logs.end());
  RunFolder folder(out, std::move(inputs));
  folder.Reserve(work.plan.parts.size(), overwrite);
  const RunStore store(folder.log());
  // A killed run's journal, which `overwrite` gives up, must not outlast the merged log.
  store.journal().Remove();
  return {store.Close(std::move(work), ending, folder), out};
}

void BringLogUpToDate(const fs::path& log) {
  const RunStore store(log);
  if (!store.IsLogBehind()) return;
  if (IsRunning(store)) throw InputError({log.string()}, "its run is still going on; wait for it");
  RunFolder folder(FolderOf(log), InputsOf(store.journal().ReadPlan().first().provenance));
  if (store.IsLogBehind()) store.Close(store.Read().value(), {kKilled}, folder);
}

RunRecord RecoverRecord(const fs::path& log) {
  const RunStore store(log);
  try {
    BringLogUpToDate(log);
  } catch (const std::runtime_error&) {
    // The disk may be full or not ours, too. Damage shows again here.

    if (const auto work = store.Read())
      return RecordOfWork(*work, {IsRunning(store) ? "it is still going on" : kKilled});
  }
  return LogReader(log).run();
}

}  // namespace nearmiss
