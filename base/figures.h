#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace nearmiss {

// Numbers as they are shown to people.

/// 1,234,567.
[[nodiscard]] std::string FormatCount(std::int64_t count);

/// "1 miss", "2 misses". Without `plural`, an s is added.
[[nodiscard]] std::string CountOf(std::int64_t count, std::string_view singular,
                                  std::string_view plural = {});

/// Metres, shown in mm or, below a hundredth of one, in µm.
[[nodiscard]] std::string FormatLength(double metres);

/// Seconds, shown in the unit that suits.
[[nodiscard]] std::string FormatTime(double seconds);

/// 1.5 GB.
[[nodiscard]] std::string FormatBytes(double bytes);

/// 4.2%.
[[nodiscard]] std::string FormatShare(double share);

/// 3.0e-06.
[[nodiscard]] std::string FormatProbability(double probability);

/// The numbers with all their digits, and `separator` between them.
[[nodiscard]] std::string JoinNumbers(std::span<const double> numbers, std::string_view separator);

}  // namespace nearmiss
