#pragma once

#include <deque>
#include <vector>

#include "harness/run/schedule.h"

namespace nearmiss {

/// Makes a job of each value's campaign, as a run would, but that it prepares only once what
/// several have in common. The jobs are not for reports.
/// @throws InputError as a run's preparation does.
[[nodiscard]] std::deque<Job> PrepareVariedJobs(std::vector<CampaignParts> campaigns);

/// The streams of all the jobs that do not steer by the checker. Those that would have the same
/// units are joined into one.
[[nodiscard]] std::vector<Stream> SharedStreams(const std::deque<Job>& jobs);

}  // namespace nearmiss
