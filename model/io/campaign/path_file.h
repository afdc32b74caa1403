#pragma once

#include <vector>

#include "model/io/setting.h"
#include "model/settings/motion_settings.h"

namespace nearmiss {

/// The motions that a scenario's `file` or `columns` gives: one, or those of a folder. Each is
/// `scenario` with its file, path and clock filled in.
[[nodiscard]] std::vector<ScenarioSettings> ReadPathFiles(const Setting& table, const Cell& cell,
                                                          const ScenarioSettings& scenario);

}  // namespace nearmiss
