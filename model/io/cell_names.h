#pragma once

#include "model/cell/cell.h"
#include "model/io/setting.h"

namespace nearmiss {

// Settings that name something in a cell.

/// The pairs that two names, with * as a wildcard, stand for.
[[nodiscard]] std::vector<int> PairsMatching(std::string_view first, std::string_view second,
                                             const Cell& cell);
/// The same for a setting, which must name at least one.
[[nodiscard]] std::vector<int> ReadPairPattern(const Setting& patterns, const Cell& cell);

[[nodiscard]] int JointNamed(const Setting& entry, const std::string& name, const Cell& cell);

/// The link of a robot that the setting names, and that robot.
[[nodiscard]] std::pair<int, int> ReadHolder(const Setting& setting, const Cell& cell);

/// The link of the body with that name, or else the link with that name.
[[nodiscard]] int ReadFrame(const Setting& setting, const Cell& cell);

}  // namespace nearmiss
