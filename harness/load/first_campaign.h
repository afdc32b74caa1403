#pragma once

#include <functional>

#include "harness/load/robot_campaign.h"

namespace nearmiss {

/// Takes `files.urdf` as a robot or as a campaign file, by its name.
/// @throws InputError if a campaign file comes with arguments that only a robot takes.
[[nodiscard]] CampaignParts ReadCampaignOrRobot(const RobotArguments& files,
                                                const CampaignChanges& changes);

struct ProposedCampaign {
  std::string text;     ///< A commented campaign file.
  std::string choices;  ///< Indented lines that say what went into it.
};

/// Looks near the URDF for the files that `files` lacks. Paths in the text lead from `folder`.
/// @throws InputError if the robot cannot be read.
[[nodiscard]] ProposedCampaign ProposeCampaign(RobotArguments files,
                                               const std::filesystem::path& folder,
                                               const std::function<void(const std::string&)>& warn);

}  // namespace nearmiss
