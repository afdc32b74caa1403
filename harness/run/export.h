#pragma once

#include <cstdint>
#include <filesystem>

#include "harness/load/campaign.h"

namespace nearmiss {

/// Writes the configurations of every phase to a CSV file, each after its id, for a checker that
/// answers elsewhere. Returns how many. @throws InputError if the samples depend on the checker.
std::int64_t ExportConfigurations(CampaignParts parts, const std::filesystem::path& file);

}  // namespace nearmiss
