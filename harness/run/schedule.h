#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/run/job.h"
#include "harness/run/mpi_group.h"
#include "reports/log/journal.h"

namespace nearmiss {

/// A part that takes a stream's units.
struct StreamPart {
  const Job* job;
  int index;                   ///< Among the job's parts.
  const Scenarios* scenarios;  ///< Its own, or others that give the same results.

  [[nodiscard]] const Job::Part& part() const { return job->parts()[index]; }
  [[nodiscard]] const PartRecord& planned() const { return job->plan.parts[index].record; }
};

/// The units of one sampler, or of the scenarios, in one phase.
struct Stream {
  /// The phase's checkers. Those of other jobs may follow, if they would have the same units.
  std::vector<StreamPart> parts;
  int sampler;

  [[nodiscard]] const StreamPart& first() const { return parts.front(); }
  /// Whether its samples depend on the checker's answers.
  [[nodiscard]] bool IsSteered() const;
};

[[nodiscard]] std::vector<Stream> StreamsOf(const Job& job);

/// For each stream, which of the shard's units are done: one character each, up to the last.
using DoneUnits = std::vector<std::string>;
[[nodiscard]] DoneUnits FindDoneUnits(const Job& job, WorkSources& sources);

/// One process's place among those that work on a job at once.
struct WorkerSlot {
  std::string name;  ///< Shared by all ranks, and new for each session.
  int rank = 0;
  int ranks = 1;
  TakeNumbers take = {};  ///< Empty if it is alone.
};

/// Hands out the units that are left. Among ranks, each claims a few more whenever it has none, so
/// a slow one does less. The stream that has had the least time goes next, so that under a time
/// limit each has had as much as any other.
class Schedule {
 public:
  struct Assignment {
    std::size_t queue = 0;
    const Stream* stream = nullptr;
    std::vector<std::int64_t> units = {};  ///< Enough to fill the checkers' batches.
  };

  Schedule(std::vector<Stream> streams, DoneUnits done, const WorkerSlot& slot, int threads);

  [[nodiscard]] std::optional<Assignment> Next();
  void Report(const Assignment& assignment, double seconds);

  [[nodiscard]] bool HasMore() const;
  // In samples, as planned. A unit of a scenario counts as one, and another rank's as done.
  [[nodiscard]] std::int64_t Planned() const;
  [[nodiscard]] std::int64_t Reported() const;
  /// Of one thread, judging by each stream's pace so far.
  [[nodiscard]] double SecondsLeft() const;

 private:
  struct Queue {
    Stream stream;
    std::string done;
    std::int64_t first;  ///< The number of the shard's first unit.
    std::int64_t stride;
    double samples_each;
    std::size_t units_in_assignment;
    // The units that are left are numbered in order, alike on every rank.
    std::int64_t left = 0;
    std::int64_t number = -1;    ///< Of the next.
    std::int64_t place = -1;     ///< The same, among all the shard's.
    std::int64_t claim_end = 0;  ///< Up to here, they are this rank's.
    std::int64_t of_others = 0;  ///< As far as is known.
    std::int64_t assigned = 0;
    std::int64_t reported = 0;
    double seconds = 0;

    [[nodiscard]] double Pace() const;
    void AdvanceTo(std::int64_t wanted);
  };

  void Claim(Queue& queue);

  std::vector<Queue> queues_;
  TakeNumbers take_;
  int ranks_;
  int threads_;
};

}  // namespace nearmiss
