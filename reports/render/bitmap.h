#pragma once

#include <cstdint>
#include <vector>

namespace nearmiss::reports {

struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;  ///< 0xRRGGBB, row by row from the top.
};

}  // namespace nearmiss::reports
