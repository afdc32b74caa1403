#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <vector>

#include "oracles/exact/element.h"

namespace nearmiss::exact {

/// Up to eight oriented boxes, stored side by side so that one vector instruction serves them all.
/// Positions are relative to the tree's centre.
struct alignas(32) BoxNode {
  static constexpr int kWidth = 8;
  /// Where an unused lane's box lies: never near anything, and its square is still a float.
  static constexpr float kFarAway = 1e15F;
  using Lanes = std::array<float, kWidth>;

  std::array<Lanes, 3> center;
  std::array<std::array<Lanes, 3>, 3> axes;  ///< [axis][coordinate]; the longest axis is first.
  std::array<Lanes, 3> half;
  std::array<std::int32_t, kWidth> child;  ///< A node, or the complement (~) of an element.
  std::uint32_t leaves;  ///< A bit for each lane that holds an element.
};

/// A hierarchy of boxes with one element in each leaf. Node 0 holds the root box alone.
struct BoxTree {
  std::vector<Element> elements;
  std::vector<BoxNode> nodes;
  Eigen::Vector3d p_BCenter;
  double radius = 0;  ///< Every element lies within it, about the centre.
};

/// `elements` is not empty.
[[nodiscard]] BoxTree BuildBoxTree(std::vector<Element> elements);

}  // namespace nearmiss::exact
