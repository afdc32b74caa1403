#pragma once

#include <filesystem>
#include <optional>

#include "harness/load/campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// @throws InputError if the cell has no pair, since all would then be proven of nothing.
void RequirePairs(const Campaign& campaign);

/// The record of a campaign with no samples, and a proof of each part.
/// @throws InputError if a cell has no pair.
[[nodiscard]] RunRecord ProveCampaign(CampaignParts parts);

/// Makes the folder, by default runs/NAME-proof, and takes away an earlier proof's files, which
/// must not stand for this one if it dies. A run's files stay.
/// @throws InputError if it cannot be written to.
std::filesystem::path PrepareProofFolder(const std::optional<std::filesystem::path>& chosen,
                                         std::string_view name);

/// Writes proof.json, a page for each part and, if it has any, the first part's witnesses.
void WriteProofFiles(const RunRecord& record, const std::filesystem::path& folder);

}  // namespace nearmiss
