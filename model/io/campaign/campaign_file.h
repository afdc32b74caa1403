#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads a campaign file and the robots and meshes that it names, after applying `overrides`, each
/// of the form KEY=VALUE. Bodies that are marked `fitted` have no model yet.
/// @throws InputError for the first fault, with its file, line, cause and remedy.
[[nodiscard]] Campaign ReadCampaign(const std::filesystem::path& file,
                                    const std::vector<std::string>& overrides = {});

/// The same for a campaign's resolved text, which messages call `name`. Its paths are relative to
/// `file`, which is not read.
[[nodiscard]] Campaign ReadResolvedCampaign(std::string_view text, const std::string& name,
                                            const std::filesystem::path& file,
                                            const std::vector<std::string>& overrides);

}  // namespace nearmiss
