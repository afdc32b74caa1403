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

/// A link that has visual geometry and no truth, and that the robot's `no_truth` does not list.
struct UnjudgedLink {
  int robot = 0;
  std::string name;  ///< Without the robot's prefix.
};

/// A flaw in the inputs that keeps a run from being accepted.
struct Doubt {
  std::string problem;
  std::string remedy;
  std::string campaign_lines = {};  ///< TOML that would settle it, if any does.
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
  std::vector<UnjudgedLink> unjudged_links;
  std::vector<Doubt> doubts;
  std::vector<Doubt> proof_doubts;                         ///< Those that harm a proof, and no run.
  std::map<std::pair<int, int>, PairSource> pair_sources;  ///< By the two bodies, in order.
};

}  // namespace nearmiss
