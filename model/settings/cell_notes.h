#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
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

struct ModelLayout;

/// What reading a cell found out, beside the cell.
struct CellNotes {
  std::vector<RobotSources> sources;
  std::map<std::pair<int, int>, PairSource> pair_sources;  ///< By the two bodies, in order.
  /// Allowed pairs that the campaign does not name, and which are therefore to be measured.
  std::set<std::pair<int, int>> assumed_allowed;
  /// Pairs that would be among those, but that the campaign or an SRDF asks to have checked.
  std::set<std::pair<int, int>> enabled;
  /// Pairs that `pairs.check` names.
  std::set<std::pair<int, int>> checked;
  std::vector<std::shared_ptr<const ModelLayout>> layouts;  ///< For each robot.
};

}  // namespace nearmiss
