#include "harness/api/run.h"

#include "base/supervision.h"
#include "base/transformed.h"
#include "harness/api/internal.h"
#include "harness/run/session.h"

namespace nearmiss::harness {

namespace {

std::optional<RunResult> RunSource(const CampaignSource& source, const RunOptions& options,
                                   bool joins_mpi) {
  if (options.resume && (!options.out || options.overwrite)) {
    throw InputError(
        {"--resume"},
        "it goes on with the run in one folder; name that with --out, and leave out --overwrite");
  }
  if (options.time_limit && !(*options.time_limit > 0))
    throw InputError({"the time limit"}, "it must be above 0 s");
  SessionOptions session{options.out, options.overwrite, options.resume, std::nullopt, joins_mpi};
  if (const std::optional<Shard>& shard = options.shard) {
    if (shard->index < 0 || shard->index >= shard->count)
      throw InputError({"the shard"}, "its index must be from 0 to its count - 1");
    session.shard = {shard->index, shard->count};
  }
  const std::optional<SessionResult> done = RunSession(
      [&] { return api::ReadSource(source); }, session, {options.time_limit.value_or(kInfinity)});
  if (!done) return std::nullopt;
  return api::ResultOf(done->record, done->folder);
}

}  // namespace

RunResult Run(const CampaignSource& source, const RunOptions& options, const Control& control) {
  return Supervised(control, [&] { return RunSource(source, options, false).value(); });
}

std::optional<RunResult> RunOnRanks(const CampaignSource& source, const RunOptions& options,
                                    const Control& control) {
  return Supervised(control, [&] { return RunSource(source, options, true); });
}

RunResult Merge(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& out,
                bool overwrite, const Control& control) {
  return Supervised(control, [&]() -> RunResult {
    if (shards.empty())
      throw InputError({"nearmiss merge"}, "there is no shard; name each one's log");
    const SessionResult merged = MergeShards(Transformed(shards, api::LogIn), out, overwrite);
    return api::ResultOf(merged.record, merged.folder);
  });
}

}  // namespace nearmiss::harness
