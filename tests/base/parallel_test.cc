#include "base/parallel.h"

#include <gmock/gmock.h>

#include <map>
#include <stdexcept>
#include <thread>
#include <vector>

namespace nearmiss {
namespace {

TEST(ParallelFor, CallsEachIndexOnce) {
  std::vector<int> calls(1000);
  ParallelFor(calls.size(), [&](std::size_t index) { ++calls[index]; });
  EXPECT_THAT(calls, testing::Each(1));
}

TEST(ParallelFor, PassesOnAnException) {
  const auto fail_once = [](std::size_t index) {
    if (index == 7) throw std::range_error("seven");
  };
  EXPECT_THROW(ParallelFor(100, fail_once), std::range_error);
}

TEST(ParallelForEach, ChangesTheEntriesOfAMap) {
  std::map<int, int> squares = {{2, 0}, {3, 0}, {5, 0}};
  ParallelForEach(squares, [](auto& entry) { entry.second += entry.first * entry.first; });
  EXPECT_EQ(squares, (std::map<int, int>{{2, 4}, {3, 9}, {5, 25}}));
}

TEST(PerThread, KeepsOneValueForEachThread) {
  PerThread<int> values;
  ++values.Local(10);
  int other = 0;
  std::thread([&] { other = values.Local(20); }).join();
  EXPECT_EQ(other, 20);
  EXPECT_EQ(values.Local(30), 11);
}

}  // namespace
}  // namespace nearmiss
