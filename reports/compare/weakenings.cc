#include "reports/compare/weakenings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/figures.h"

namespace nearmiss {

void Weakenings::Add(const std::string& kind, std::string item) {
  auto found = std::ranges::find(kinds_, kind, &decltype(kinds_)::value_type::first);
  if (found == kinds_.end()) found = kinds_.insert(found, {kind, {}});
  found->second.push_back(std::move(item));
}

std::vector<std::string> Weakenings::Sentences() const {
  constexpr std::ptrdiff_t kMostNamed = 4;
  std::vector<std::string> sentences;
  for (const auto& [kind, items] : kinds_) {
    const std::ptrdiff_t named = std::min(std::ssize(items), kMostNamed);
    const std::ptrdiff_t left = std::ssize(items) - named;
    sentences.push_back(fmt::format("{}: {}{}.", kind,
                                    fmt::join(items.begin(), items.begin() + named, "; "),
                                    left > 0 ? "; and " + FormatCount(left) + " more" : ""));
  }
  return sentences;
}

}  // namespace nearmiss
