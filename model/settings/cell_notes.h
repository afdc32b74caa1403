#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace nearmiss {

/// Where one robot's shapes came from, in words.
struct RobotSources {
  std::string truth;
  std::string model;  ///< Empty if it is fitted.
};

/// What made two bodies allowed or excluded.
enum class PairSource : std::uint8_t {
  kTree,
  kSrdfAdjacent,
  kSrdfAlways,
  kSrdfNever,
  kCampaign,
  kOther
};

/// What reading a cell found out, beside the cell.
struct CellNotes {
  std::vector<RobotSources> sources;
  std::map<std::pair<int, int>, PairSource> pair_sources;  ///< By the two bodies, in order.
};

}  // namespace nearmiss
