#pragma once

#include <filesystem>
#include <vector>

#include "harness/judge/prepared_cell.h"
#include "reports/record/run_record.h"
#include "samplers/sampler.h"

namespace nearmiss {

/// The campaign must outlive them. @throws InputError if a sampler's file is bad.
[[nodiscard]] Samplers MakeSamplers(const Campaign& campaign);

/// @throws InputError if a sampler's samples depend on the checker's answers.
void RequireFixedSamples(const std::vector<SamplerSettings>& samplers,
                         const std::filesystem::path& file);

/// The record of a run that has judged nothing yet. The campaign's models must be complete.
/// Unless it is `for_reports`, it has no digests and no shapes to show.
[[nodiscard]] PartRecord BeginRecord(const Campaign& campaign, const Samplers& samplers,
                                     bool for_reports = true);

/// Reads the clearances of the campaign's `[[measurement]]` files into the record, each beside the
/// oracle's distance and δ. @throws InputError for the first bad row.
void AddMeasurements(const PreparedCell& prepared, PartRecord& record);

}  // namespace nearmiss
