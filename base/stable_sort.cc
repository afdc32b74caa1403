#include "base/stable_sort.h"

#include <algorithm>
#include <numeric>

namespace nearmiss {

std::vector<std::size_t> StableOrder(
    std::size_t count, const std::function<bool(std::size_t, std::size_t)>& is_before) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), std::cref(is_before));
  return order;
}

}  // namespace nearmiss
