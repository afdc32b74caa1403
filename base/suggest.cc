#include "base/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace nearmiss {
namespace {

constexpr std::size_t kMostNamesListed = 16;

std::size_t EditDistance(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongestCompared = 200;  // The work grows with its square.
  a = a.substr(0, kLongestCompared);
  b = b.substr(0, kLongestCompared);
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

const std::string& NearestName(std::string_view name, const std::vector<std::string>& known) {
  return *std::ranges::min_element(
      known, {}, [&](const std::string& other) { return EditDistance(name, other); });
}

bool IsNearName(std::string_view name, std::string_view other) {
  return 2 * EditDistance(name, other) <= std::max(name.size(), other.size());
}

std::string Suggest(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "there is none to choose from";
  const std::string& nearest = NearestName(name, known);
  if (IsNearName(name, nearest) || known.size() > kMostNamesListed) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  return fmt::format("expected one of: {}", fmt::join(known, ", "));
}

}  // namespace nearmiss
