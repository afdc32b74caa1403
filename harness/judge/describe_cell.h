#pragma once

#include "harness/load/campaign.h"
#include "reports/record/run_record.h"

namespace nearmiss {

/// A record with what the campaign itself says: its subject, cell, inputs and warnings. The bodies'
/// poses and display shapes are left to the caller.
[[nodiscard]] PartRecord DescribeCampaign(const Campaign& campaign);

}  // namespace nearmiss
