#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace nearmiss {

/// A search for a path in a box, whose start and goal are free.
struct PathSearch {
  using Point = std::vector<double>;

  Point lower;
  Point upper;
  Point start;
  Point goal;
  std::function<Point()> draw;
  std::function<bool(const Point& from, const Point& to)> is_free;
  std::int64_t iterations = 0;
};

/// OMPL's RRT-Connect. It uses no clock and no random numbers but `draw`'s. Empty if it finds none.
[[nodiscard]] std::vector<PathSearch::Point> RrtConnect(const PathSearch& search);

}  // namespace nearmiss
