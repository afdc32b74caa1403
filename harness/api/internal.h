#pragma once

#include "harness/api/campaign.h"
#include "harness/api/result.h"
#include "harness/load/first_campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss::api {

// Between the public types and the harness's own. This header is not installed.

[[nodiscard]] CampaignChanges ChangesOf(const harness::CampaignSource& source);
[[nodiscard]] RobotArguments FilesOf(const harness::CampaignSource& source);
[[nodiscard]] CampaignParts ReadSource(const harness::CampaignSource& source);
[[nodiscard]] harness::Verdict PublicVerdict(Verdict verdict);
[[nodiscard]] harness::Counts PublicCounts(const Counts& counts, bool counts_masked);
[[nodiscard]] harness::RunResult ResultOf(const RunRecord& run, std::filesystem::path folder);

/// The log of a run that is named by its log or its folder.
[[nodiscard]] std::filesystem::path LogIn(const std::filesystem::path& run);

}  // namespace nearmiss::api
