#include "base/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nearmiss {

namespace {

/// Three significant digits, without an exponent.
std::string ThreeDigits(double value) {
  const int decimals =
      value == 0 ? 0
                 : std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 7);
  std::string text = fmt::format("{:.{}f}", value, decimals);
  while (text.find('.') != std::string::npos && (text.back() == '0' || text.back() == '.')) {
    text.pop_back();
  }
  return text;
}

}  // namespace

std::string FormatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

std::string CountOf(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", FormatCount(count), singular)
                        : fmt::format("{} {}", FormatCount(count), plural);
}

std::string FormatLength(double metres) {
  if (!(std::abs(metres) < 1e100)) return "unbounded";
  if (metres != 0 && std::abs(metres) < 1e-5) return ThreeDigits(metres * 1e6) + " µm";
  return ThreeDigits(metres * 1e3) + " mm";
}

std::string FormatTime(double seconds) {
  if (seconds >= 3600) return ThreeDigits(seconds / 3600) + " h";
  if (seconds >= 120) return ThreeDigits(seconds / 60) + " min";
  if (seconds >= 1 || seconds == 0) return ThreeDigits(seconds) + " s";
  return seconds >= 1e-3 ? ThreeDigits(seconds * 1e3) + " ms" : ThreeDigits(seconds * 1e6) + " µs";
}

std::string FormatBytes(double bytes) {
  if (bytes >= 1e12) return ThreeDigits(bytes / 1e12) + " TB";
  return bytes >= 1e9 ? ThreeDigits(bytes / 1e9) + " GB" : ThreeDigits(bytes / 1e6) + " MB";
}

std::string FormatShare(double share) { return ThreeDigits(100 * share) + "%"; }

std::string FormatProbability(double probability) { return fmt::format("{:.2e}", probability); }

std::string JoinNumbers(std::span<const double> numbers, std::string_view separator) {
  return fmt::format("{}", fmt::join(numbers, separator));
}

}  // namespace nearmiss
