#pragma once

#include <filesystem>

#include "harness/load/campaign.h"
#include "reports/record/fit_report.h"

namespace nearmiss {

/// Fits or repairs the model of every robot, as one for all phases, and proves which pairs it may
/// skip in all of them. It takes the first checker.
/// It writes them, with a campaign.toml that uses them, reads that back, and proves and measures
/// what it finds.
/// @throws InputError if it cannot write into the folder, or would overwrite one of its inputs.
[[nodiscard]] FitReport FitCampaign(CampaignParts parts, const std::filesystem::path& folder,
                                    bool repair);

}  // namespace nearmiss
