#pragma once

#include <functional>
#include <type_traits>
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

template <class Map>
[[nodiscard]] std::vector<typename Map::key_type> KeysOf(const Map& map) {
  return Transformed(map, &Map::value_type::first);
}

}  // namespace nearmiss
