#pragma once

#include "harness/load/campaign.h"
#include "model/io/node.h"

namespace nearmiss {

/// What the caller changes in a campaign as it is read.
struct CampaignChanges {
  std::vector<std::string> overrides = {};              ///< Each is KEY=VALUE.
  std::shared_ptr<const CallableChecker> checker = {};  ///< Takes the place of the file's.
  /// From a file's final path to the draft that holds its bytes for now. The file is found, read
  /// and hashed as if it stood at its final path, whose folder need not exist.
  std::map<std::filesystem::path, std::filesystem::path> drafts = {};
  std::vector<Node> overlays = {};  ///< Laid over the file in turn, before the overrides.
};

/// Reads a campaign file, and the robots and meshes that it names. Bodies that are marked `fitted`
/// have no model yet.
/// @throws InputError for the first fault, with its file, line, cause and remedy.
[[nodiscard]] CampaignParts ReadCampaign(const std::filesystem::path& file,
                                         const CampaignChanges& changes = {});

/// The same for a campaign's resolved text, which messages call `name`. Its paths are relative to
/// `file`, which is not read.
[[nodiscard]] CampaignParts ReadResolvedCampaign(std::string_view text, const std::string& name,
                                                 const std::filesystem::path& file,
                                                 const CampaignChanges& changes);

/// One part for each phase.
[[nodiscard]] CampaignParts FirstCheckerParts(CampaignParts parts);

}  // namespace nearmiss
