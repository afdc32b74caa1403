#pragma once

#include "base/stopwatch.h"
#include "harness/run/job.h"
#include "reports/log/journal.h"
#include "reports/tally/run_tally.h"

namespace nearmiss {

/// A run's time limit, which counts from the start of its loading.
struct TimeLimit {
  double seconds = kInfinity;
  Stopwatch clock = {};

  [[nodiscard]] double SecondsLeft() const { return seconds - clock.Seconds(); }
};

/// What is left of the limit, less the time of the closing steps: up to half of it for required
/// proofs, and up to a tenth for the audit and the study of witnesses.
[[nodiscard]] double SecondsForSampling(const Job& job, const TimeLimit& limit);

/// The steps between sampling and writing the log: the required proofs, the audit and the study of
/// witnesses, and the search of untested pairs.
/// Returns whether the time limit left any of them unfinished.
bool DoClosingSteps(const Job& job, const Journal& journal, const TimeLimit& limit,
                    RunTally& run_tally, Ending& ending);

}  // namespace nearmiss
