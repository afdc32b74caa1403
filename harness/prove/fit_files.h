#pragma once

#include "harness/prove/fit_job.h"

namespace nearmiss {

constexpr const char* kFittedCampaignFile = "campaign.toml";

/// Makes the folder, and takes away the verdicts of an earlier fit.
/// @throws InputError if the fit would overwrite one of the campaign's inputs.
void PrepareFitFolder(const Campaign& campaign, const std::filesystem::path& folder);

/// Writes each robot's files, and a campaign that differs from the first part in using them.
/// `unlisted` are the excluded pairs that no SRDF can hold. Returns warnings.
std::vector<std::string> WriteFittedFiles(const CampaignParts& parts,
                                          const std::vector<int>& unlisted,
                                          const std::filesystem::path& folder);

}  // namespace nearmiss
