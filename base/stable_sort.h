#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace nearmiss {

/// The indices below `count`, sorted by `is_before`. Equal ones keep their order.
[[nodiscard]] std::vector<std::size_t> StableOrder(
    std::size_t count, const std::function<bool(std::size_t, std::size_t)>& is_before);

/// As std::ranges::stable_sort, whose long code would be compiled again for each use.
template <class Items, class Order = std::less<>, class Key>
void StableSort(Items& items, Order order, Key key) {
  const auto is_before = [&](std::size_t a, std::size_t b) {
    return order(std::invoke(key, items[a]), std::invoke(key, items[b]));
  };
  std::vector<typename Items::value_type> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : StableOrder(items.size(), is_before))
    sorted.push_back(std::move(items[index]));
  for (std::size_t index = 0; index < sorted.size(); ++index)
    items[index] = std::move(sorted[index]);
}

}  // namespace nearmiss
