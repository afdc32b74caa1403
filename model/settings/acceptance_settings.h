#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"

namespace nearmiss {

/// Lets a run be accepted in spite of one finding, until a date.
struct Waiver {
  std::string finding;
  std::optional<double> max_shortfall;  ///< Empty covers any, and so an exclusion too.
  std::string reason;
  std::string expires;  ///< The last day on which it holds, as YYYY-MM-DD in UTC.
};

/// A key of `[acceptance]` that sets a criterion's limit.
struct LimitKey {
  const char* name;
  std::optional<Dimension> dimension;  ///< Empty for a count. A ratio is from 0 to 1.
  std::optional<double> fallback;      ///< Empty if there is no limit by default.
};

struct AcceptanceSettings {
  std::map<std::string, double> limits;  ///< By key.
  std::vector<Waiver> waivers;

  [[nodiscard]] std::optional<double> LimitOf(const LimitKey& key) const {
    const auto found = limits.find(key.name);
    return found == limits.end() ? key.fallback : found->second;
  }
};

}  // namespace nearmiss
