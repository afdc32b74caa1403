#pragma once

#include <filesystem>
#include <optional>

#include "harness/load/campaign.h"
#include "harness/output/output.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// @throws InputError if the cell has no pair, since all would then be proven of nothing.
void RequirePairs(const Cell& cell, const std::filesystem::path& file);

struct WrittenProof {
  RunRecord record;  ///< With no samples, and a proof of each part.
  std::filesystem::path folder;
  bool is_finished;
};

/// Proves each part, and writes the result into `out`, by default runs/NAME-proof. One that is
/// stopped does not replace an earlier proof, but goes into the folder `unfinished` beside it.
/// @throws InputError if a cell has no pair, or a user's file is in the way.
[[nodiscard]] WrittenProof ProveCampaign(CampaignParts parts,
                                         const std::optional<std::filesystem::path>& out);

/// The files that every proof of so many parts has.
[[nodiscard]] std::vector<std::string> ProofFileNames(std::size_t parts);

/// Drafts proof.json, a page for each part and, if it has any, the first part's witnesses.
void WriteProofFiles(const RunRecord& record, Output& output);

}  // namespace nearmiss
