#pragma once

#include "model/io/campaign/robot_campaign.h"

namespace nearmiss {

/// The default campaign for a robot, in which pairs that touch in every configuration tried are
/// allowed, since they would hide the rest. That is a doubt until the user allows them too.
[[nodiscard]] Campaign ReadFirstCampaign(const RobotArguments& files,
                                         std::vector<std::string> overrides);

}  // namespace nearmiss
