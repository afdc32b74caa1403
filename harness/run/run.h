#pragma once

#include <atomic>
#include "harness/judge/new_record.h"

namespace nearmiss {

/// Judges every sample on the threads of the current TBB arena, writes the log to a new file, and
/// completes the record. Once `stop` is set, or if the auditor disagrees or a checker throws, it
/// keeps what is done, and leaves the record incomplete.
/// @throws std::runtime_error if the log cannot be written.
void Run(const PreparedCell& prepared, const Samplers& samplers, const std::filesystem::path& log,
         const std::atomic<bool>& stop, RunRecord& record);

}  // namespace nearmiss
