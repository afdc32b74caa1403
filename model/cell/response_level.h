// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstdint>

namespace nearmiss {

/// What a monitor asks of the controller, from the mildest.
enum class Level : std::uint8_t { kClear, kWarn, kSlow, kPause, kStop };
inline constexpr std::array kLevelNames = {"clear", "warn", "slow", "pause", "stop"};
inline constexpr std::array kRaisedLevels = {Level::kWarn, Level::kSlow, Level::kPause,
                                             Level::kStop};

[[nodiscard]] constexpr const char* NameOf(Level level) {
  return kLevelNames[static_cast<std::size_t>(level)];
}

}  // namespace nearmiss
