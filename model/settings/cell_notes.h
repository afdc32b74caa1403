#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// Where one robot's shapes came from, in words.
struct RobotSources {
  std::string truth;
  std::string model;                         ///< Empty if it is fitted.
  std::map<std::string, double> locks = {};  ///< Joints that its campaign or its model locks.
  bool has_filter_groups = false;            ///< Drake's, in the truth or in the model.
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

/// Whether both bodies are links of one robot.
[[nodiscard]] inline bool IsSelfPair(const Cell& cell, const Pair& pair) {
  const Body& a = cell.bodies[pair.a];
  const Body& b = cell.bodies[pair.b];
  return a.kind == BodyKind::kLink && b.kind == BodyKind::kLink && a.robot == b.robot;
}

[[nodiscard]] inline std::array<std::string, 2> NamesOfPair(const Cell& cell, const Pair& pair) {
  return {cell.bodies[pair.a].name, cell.bodies[pair.b].name};
}

/// "a and b".
[[nodiscard]] inline std::string PairLabel(const Cell& cell, int pair) {
  const auto [a, b] = NamesOfPair(cell, cell.pairs[pair]);
  return a + " and " + b;
}

[[nodiscard]] inline bool IsMesh(const Shape& shape) {
  return std::holds_alternative<Mesh>(shape.geometry);
}

struct ModelLayout;

/// What reading a cell found out, beside the cell.
struct CellNotes {
  std::vector<RobotSources> sources;
  std::map<std::pair<int, int>, PairSource> pair_sources;  ///< By the two bodies, in order.
  /// Allowed pairs that the campaign does not name, and which are therefore to be measured.
  std::set<std::pair<int, int>> assumed_allowed;
  /// Pairs that would be among those, but that the campaign or an SRDF asks to have checked.
  std::set<std::pair<int, int>> enabled;
  /// By their bodies' names: those that a bare robot's campaign allows, since they always touch.
  std::set<std::vector<std::string>> always_touching;
  /// Pairs that `pairs.check` names.
  std::set<std::pair<int, int>> checked;
  /// By body: its model against its robot's own links, where that is not `Body::model`.
  std::map<int, std::vector<Shape>> self_models;
  /// Each body and mesh file that the model marks as convex.
  std::set<std::pair<int, std::string>> convex_meshes;
  std::vector<std::shared_ptr<const ModelLayout>> layouts;  ///< For each robot.
};

}  // namespace nearmiss
