#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace nearmiss {

/// A figure for hashing, without the last bits that units and processors move. The offset keeps the
/// edges of the steps away from figures that people write.
[[nodiscard]] inline std::int64_t InBillionths(double value) {
  return std::llround(value * 1e9 + std::numbers::inv_pi);
}

}  // namespace nearmiss
