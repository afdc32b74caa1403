#pragma once

#include <cstdint>
#include <filesystem>
#include <ostream>

#include "harness/load/campaign.h"

namespace nearmiss {

/// Describes each part for people, and warns of what a run would.
void InspectParts(CampaignParts parts, std::ostream& text);

/// Writes the campaign's table of pairs, as `pairs.table` reads it. Returns how many rows it has.
std::int64_t ExportPairs(const CampaignParts& parts, const std::filesystem::path& file);

}  // namespace nearmiss
