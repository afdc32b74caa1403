#pragma once

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// How many findings the campaign's budget lets a run study. It depends on the plan alone, so that
/// shards, resumed runs and unbroken ones study the same.
[[nodiscard]] std::int64_t MostStudies(const SearchSettings& settings,
                                       const std::vector<SamplerRecord>& samplers,
                                       std::size_t joints);

/// Sets the `study` of each finding that lacks one, on all threads and in their order, and calls
/// `on_study` after each, from one thread at a time. Their witnesses must be measured. A study
/// depends on the prepared cell and its witness alone. A finding of the cause `failure` gets none,
/// and nor does one on which the checker fails meanwhile. Returns false if it was cancelled.
[[nodiscard]] bool StudyWitnesses(const PreparedCell& prepared, std::span<Finding> findings,
                                  const std::function<void()>& on_study = {});

}  // namespace nearmiss
