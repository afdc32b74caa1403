#pragma once

#include "harness/api/campaign.h"
#include "harness/api/result.h"

namespace nearmiss::harness {

/// One of `count` shares of a run, counted from 0.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;
};

struct RunOptions {
  std::optional<std::filesystem::path> out = {};  ///< By default a new folder under runs/.
  bool overwrite = false;
  bool resume = false;                    ///< It needs `out`, and rules out `overwrite`.
  std::optional<Shard> shard = {};        ///< A shard's own verdict is never `kAccepted`.
  std::optional<double> time_limit = {};  ///< Seconds, after which it judges what was done.
};

/// Runs the campaign, and writes its log and reports.
///
/// Checkers of the kinds "fcl" and "plugin" run in forked copies of the program, so with those,
/// call it while no other thread is at work.
RunResult Run(const CampaignSource& source, const RunOptions& options = {},
              const Control& control = {});

/// The same, together with the other processes if mpirun started this one. Only rank 0 has a
/// result, or throws. It starts and ends MPI, so a program may call it once.
std::optional<RunResult> RunOnRanks(const CampaignSource& source, const RunOptions& options = {},
                                    const Control& control = {});

/// Puts all the shards of a run together in `out`. Each is named by its log or its folder.
RunResult Merge(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& out,
                bool overwrite = false, const Control& control = {});

}  // namespace nearmiss::harness
