#include "model/io/robot_campaign.h"

namespace nearmiss {

bool IsRobotFile(const std::filesystem::path&) { return false; }
Campaign ReadRobotCampaign(const RobotFiles&, const std::vector<std::string>&) { return {}; }

}  // namespace nearmiss
