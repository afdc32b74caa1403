#pragma once

#include <filesystem>
#include <optional>

#include "reports/log/journal.h"
#include "reports/tally/row_sample.h"

namespace nearmiss {

/// A plan, and the work that is stored for it.
struct StoredWork {
  Plan plan;
  WorkSources sources = {};
};

/// The work in the log of a shard, or of a run with work left; empty for any other log.
/// @throws InputError if it is no readable log.
[[nodiscard]] std::optional<StoredWork> ReadLogWork(const std::filesystem::path& log);

/// Which journal a log was written from: its plan's `run` and `generation`.
[[nodiscard]] std::pair<std::string, std::int64_t> ReadJournalOfLog(
    const std::filesystem::path& log);

/// Writes a new log of the work, with its units in order, and sets each finding's row. With the
/// `state` of the work's RunTally, the log can be merged or resumed. `sampled` has the rows of
/// each part whose log is bounded.
/// @throws std::runtime_error if it cannot be written, or if the work and the record disagree.
void WriteLog(const std::filesystem::path& log, StoredWork& work,
              const std::vector<KeptRows>& sampled, const std::optional<std::string>& state,
              RunRecord& run);

}  // namespace nearmiss
