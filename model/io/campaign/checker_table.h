#pragma once

#include "model/io/setting.h"
#include "model/settings/campaign.h"

namespace nearmiss {

/// Reads one `[checker]` table, but for its `body_margins`, and hashes the files that it names.
void ReadChecker(const Setting& table, CheckerSettings& checker);

}  // namespace nearmiss
