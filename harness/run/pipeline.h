#pragma once

#include <map>
#include <string>

#include "harness/run/schedule.h"
#include "reports/tally/run_tally.h"

namespace nearmiss {

/// Judges this process's share of the units that are left, on the threads of the current TBB arena,
/// and stores them in the journal. Returns why it ended early; nothing if it did its share, or
/// reached the time limit. @throws std::runtime_error if the journal cannot be written.
/// `seconds` is that limit, and may be infinite.
[[nodiscard]] std::string Work(const Job& job, DoneUnits done, const Journal& journal,
                               const WorkerSlot& slot, double seconds);

using JobTallies = std::map<const Job*, RunTally*>;

/// The same for streams that several jobs may share, where only their counts and verdicts are
/// wanted. It adds to each job's tally, and stores nothing. Once a part is sure to be rejected, its
/// further misses are counted and not explained, so its findings are not whole.
/// `step` names the work for whoever watches.
[[nodiscard]] std::string WorkForVerdicts(std::vector<Stream> streams, const JobTallies& tallies,
                                          const std::string& step, double seconds);

/// The rows of one unit, as Work stores them. It counts nothing.
[[nodiscard]] SampleBlock JudgeAgain(const Job& job, int part, int sampler, std::int64_t unit);

}  // namespace nearmiss
