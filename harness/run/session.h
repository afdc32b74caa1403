#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "harness/run/closing.h"

namespace nearmiss {

struct SessionOptions {
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  bool resume = false;
  std::optional<Shard> shard;
  bool joins_mpi = false;  ///< With the other ranks, if mpirun started this process.
};

struct SessionResult {
  RunRecord record;
  std::filesystem::path folder;
};

/// Runs a campaign into a folder, from the start or from where it was left, and writes the log and
/// the reports. Only rank 0 has a result, or throws.
/// @throws InputError if nothing was run, and std::runtime_error if the log is not written.
[[nodiscard]] std::optional<SessionResult> RunSession(const std::function<CampaignParts()>& read,
                                                      const SessionOptions& options,
                                                      const TimeLimit& limit);

/// Puts the logs of a campaign's shards together, in `out`.
/// @throws InputError unless they are all of its shards, each once.
[[nodiscard]] SessionResult MergeShards(const std::vector<std::filesystem::path>& logs,
                                        const std::filesystem::path& out, bool overwrite);

/// Puts what a killed run left in its journal into its log, so that an older log does not pass for
/// it. @throws InputError if the run is still going on.
void BringLogUpToDate(const std::filesystem::path& log);

/// The record of the run whose log this is, or would be. If the log cannot be brought up to
/// date, it comes from the journal, and its findings have no rows. @throws InputError if there is
/// none.
[[nodiscard]] RunRecord RecoverRecord(const std::filesystem::path& log);

}  // namespace nearmiss
