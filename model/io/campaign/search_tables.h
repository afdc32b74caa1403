#pragma once

#include "model/io/setting.h"
#include "model/settings/search_settings.h"

namespace nearmiss {

/// Reads `[search]` and `[acceptance.coverage]`. The cell must be complete.
[[nodiscard]] SearchSettings ReadSearchTables(const Setting& top, const Cell& cell);

}  // namespace nearmiss
