#pragma once

#include "harness/output/output.h"
#include "harness/prove/fit_job.h"
#include "harness/prove/fit_phases.h"

namespace nearmiss {

constexpr const char* kFittedCampaignFile = "campaign.toml";

/// Drafts each robot's files, and a campaign that differs from the given one in using them.
/// `report` says what else differs. Returns warnings.
std::vector<std::string> WriteFittedFiles(std::span<const FitPhase> phases, const FitReport& report,
                                          Output& output);

/// Those that every fit of this cell writes, its proof aside.
[[nodiscard]] std::vector<std::string> FittedFileNames(const Cell& cell);

}  // namespace nearmiss
