#include "base/stable_sort.h"

#include <gtest/gtest.h>

#include <string>

namespace nearmiss {
namespace {

TEST(StableSort, KeepsTheOrderOfEqualItems) {
  // Long enough that a sort which is not stable would mix them.
  std::vector<std::pair<int, std::string>> items;
  std::vector<std::pair<int, std::string>> expected;
  items.reserve(300);
  expected.reserve(300);
  for (int i = 0; i < 300; ++i) {
    items.emplace_back(i % 3, std::to_string(i));
    const int key = 2 - i / 100;
    expected.emplace_back(key, std::to_string(3 * (i % 100) + key));
  }
  StableSort(items, std::greater(), &std::pair<int, std::string>::first);
  EXPECT_EQ(items, expected);
}

}  // namespace
}  // namespace nearmiss
