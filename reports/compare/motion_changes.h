#pragma once

#include "reports/compare/logged_campaign.h"

namespace nearmiss {

/// A sentence for each scenario that is gone, has fewer motions, or has worse ones.
[[nodiscard]] std::vector<std::string> FindWorseMotions(const LoggedCampaign& baseline,
                                                        const PartRecord& candidate);

}  // namespace nearmiss
