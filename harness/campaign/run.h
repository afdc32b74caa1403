#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <vector>

#include "harness/campaign/rig.h"
#include "reports/record/run_record.h"
#include "samplers/sampler.h"

namespace nearmiss {

using Samplers = std::vector<std::unique_ptr<Sampler>>;

/// The campaign must outlive them. @throws InputError if a sampler's file is bad.
[[nodiscard]] Samplers MakeSamplers(const Campaign& campaign);

/// @throws InputError if a sampler's samples depend on the checker's answers.
void RequireFixedSamples(const Campaign& campaign, const Samplers& samplers);

/// The record of a run that has judged nothing yet. The campaign's models must be complete.
[[nodiscard]] RunRecord BeginRecord(const Campaign& campaign, const Samplers& samplers);

/// Judges every sample on the threads of the current TBB arena, writes the log to a new file, and
/// completes the record. Once `stop` is set, or if the auditor disagrees or a checker throws, it
/// keeps what is done, and leaves the record incomplete.
/// @throws std::runtime_error if the log cannot be written.
void Run(const Rig& rig, const Samplers& samplers, const std::filesystem::path& log,
         const std::atomic<bool>& stop, RunRecord& record);

}  // namespace nearmiss
