#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearmiss {

/// The position of the item with this name, or -1.
template <class Named>
[[nodiscard]] int IndexOf(const std::vector<Named>& items, std::string_view name) {
  for (int i = 0; i < std::ssize(items); ++i) {
    if (items[i].name == name) return i;
  }
  return -1;
}

template <class Named>
[[nodiscard]] std::vector<std::string> NamesOf(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

}  // namespace nearmiss
