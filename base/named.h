#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/suggest.h"
#include "base/text.h"
#include "base/transformed.h"

namespace nearmiss {

/// The position of the item with this name, or -1.
template <class Named>
[[nodiscard]] int IndexOf(const std::vector<Named>& items, std::string_view name) {
  for (int i = 0; i < std::ssize(items); ++i) {
    if (items[i].name == name) return i;
  }
  return -1;
}

/// The positions of the items whose names fit `pattern`, as for MatchesWildcard.
template <class Named>
[[nodiscard]] std::vector<int> IndicesMatching(const std::vector<Named>& items,
                                               std::string_view pattern) {
  return IndicesWhere(items.size(), [&](int i) { return MatchesWildcard(pattern, items[i].name); });
}

template <class Named>
[[nodiscard]] std::vector<std::string> NamesOf(const std::vector<Named>& items) {
  return Transformed(items, [](const Named& item) { return std::string(item.name); });
}

template <class Named>
[[nodiscard]] std::string Suggest(std::string_view name, const std::vector<Named>& items) {
  return Suggest(name, NamesOf(items));
}

}  // namespace nearmiss
