#pragma once

#include <optional>

#include "harness/load/campaign.h"

namespace nearmiss {

/// A checker has one model for each body. So a body that has another against its robot's own links
/// is copied to the end of `checked`, and those pairs name the copy. An empty `checked` stands for
/// the campaign's cell.
void AddSelfModels(const Campaign& campaign, std::optional<Cell>& checked);

}  // namespace nearmiss
