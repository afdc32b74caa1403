#pragma once

#include <atomic>
#include <optional>
#include <string>
#include "base/stopwatch.h"
#include "harness/run/schedule.h"

namespace nearmiss {

/// When to stop early.
struct StopConditions {
  const std::atomic<bool>& stop;
  std::optional<double> time_limit = {};  ///< Seconds on the clock.
  Stopwatch clock = {};

  [[nodiscard]] double SecondsLeft() const {
    return time_limit.value_or(kInfinity) - clock.Seconds();
  }
};

/// One process's place among those that work on a job at once.
struct WorkerSlot {
  std::string name;  ///< Shared by all ranks, and new for each session.
  int rank = 0;
  int ranks = 1;
};

/// Judges this process's share of the units that are left, on the threads of the current TBB arena,
/// and stores them in the journal. Returns why it ended early; nothing if it did its share, or
/// reached the time limit. @throws std::runtime_error if the journal cannot be written.
[[nodiscard]] std::string Work(const Job& job, DoneUnits done, const Journal& journal,
                               const WorkerSlot& slot, const StopConditions& stop_conditions);

}  // namespace nearmiss
