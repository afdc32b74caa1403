#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <vector>

#include "oracles/exact/cgal/element.h"

namespace nearmiss::exact {

/// Corners of triangles side by side, relative to the tree's centre. Spare lanes repeat one.
struct alignas(64) CornerPack {
  static constexpr std::size_t kSize = 16;
  std::array<std::array<float, kSize>, 3> at;
};

/// The packs that hold every corner under a box. None if the box is a leaf, holds something round,
/// or holds too many corners to try them all.
struct CornerRun {
  static constexpr std::uint32_t kMostPacks = 40;
  static constexpr std::uint32_t kLastStart = (1U << 26) - 1;
  std::uint32_t first : 26;
  std::uint32_t packs : 6;
};

/// Up to eight oriented boxes, stored side by side so that one vector instruction serves them all.
/// Positions are relative to the tree's centre.
struct alignas(64) BoxNode {
  static constexpr int kWidth = 8;
  /// Where an unused lane's box lies: never near anything, and its square is still a float.
  static constexpr float kFarAway = 1e15F;
  using Lanes = std::array<float, kWidth>;

  std::array<Lanes, 3> center;
  std::array<std::array<Lanes, 3>, 3> axes;  ///< [axis][coordinate]; the longest axis is first.
  std::array<Lanes, 3> half;
  std::array<std::int32_t, kWidth> child;  ///< A node, or the complement (~) of an element.
  std::uint32_t leaves;                    ///< A bit for each lane that holds an element.
  std::array<CornerRun, kWidth> corners;
};

/// A hierarchy of boxes with one element in each leaf. Node 0 holds the root box alone.
struct BoxTree {
  std::vector<Element> elements;
  std::vector<BoxNode> nodes;
  Eigen::Vector3d p_BCenter;
  double radius = 0;  ///< Every element lies within it, about the centre.
  std::vector<CornerPack> corners = {};
};

/// `elements` is not empty.
[[nodiscard]] BoxTree BuildBoxTree(std::vector<Element> elements);

}  // namespace nearmiss::exact
