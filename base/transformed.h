#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace nearmiss {

/// `make(item)` for each item, in order. `make` may be a pointer to a member.
template <class Items, class Make>
[[nodiscard]] auto Transformed(Items&& items, Make make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (auto&& item : items) results.push_back(std::invoke(make, item));
  return results;
}

/// Copies of the items that pass the test, in order.
template <class Items, class Test>
[[nodiscard]] auto Filtered(const Items& items, Test passes) {
  std::vector<typename Items::value_type> kept;
  std::ranges::copy_if(items, std::back_inserter(kept), passes);
  return kept;
}

/// The indices below `count` that pass the test, in order.
template <class Test>
[[nodiscard]] std::vector<int> IndicesWhere(std::size_t count, Test passes) {
  std::vector<int> indices;
  for (int index = 0; index < static_cast<int>(count); ++index) {
    if (passes(index)) indices.push_back(index);
  }
  return indices;
}

/// The text `say(item)` of each item, with the separator between them.
template <class Items, class Say>
[[nodiscard]] std::string JoinedWith(std::string_view separator, const Items& items, Say say) {
  std::string text;
  std::string_view before;
  for (const auto& item : items)
    text.append(std::exchange(before, separator)).append(std::invoke(say, item));
  return text;
}

template <class Map>
[[nodiscard]] std::vector<typename Map::key_type> KeysOf(const Map& map) {
  return Transformed(map, &Map::value_type::first);
}

}  // namespace nearmiss
