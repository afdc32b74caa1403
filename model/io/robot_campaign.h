#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>
#include "model/cell/campaign.h"

namespace nearmiss {

/// The files of one robot, as given on the command line in place of a campaign file.
struct RobotFiles {
  std::filesystem::path urdf;
  std::optional<std::filesystem::path> srdf = {};
  std::optional<std::filesystem::path> model = {};
  std::optional<std::string> geometry = {};
};

/// Whether the file's name is that of a robot, not of a campaign.
[[nodiscard]] bool IsRobotFile(const std::filesystem::path& file);

/// The default campaign for a robot, after `overrides`. @throws InputError for the first fault.
[[nodiscard]] Campaign ReadRobotCampaign(const RobotFiles& files,
                                         const std::vector<std::string>& overrides);

}  // namespace nearmiss
