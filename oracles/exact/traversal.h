#pragma once

#include <Eigen/Geometry>

#include "oracles/exact/solid.h"

namespace nearmiss::exact {

/// Two trees, posed against each other.
struct TreePair {
  TreePair(const BoxTree& tree_a, const Eigen::Isometry3d& X_WA, const BoxTree& tree_b,
           const Eigen::Isometry3d& X_WB);
  TreePair(const PlacedSolid& a, const PlacedSolid& b)
      : TreePair(a.solid.tree, a.X_WB, b.solid.tree, b.X_WB) {}

  using Map = std::array<std::array<float, 4>, 3>;

  std::array<const BoxTree*, 2> trees;
  /// For each tree, the map from its centred frame to the other's, as rows of [R | t].
  std::array<Map, 2> to_other;
  Eigen::Matrix<double, 3, 4> X_BA;
  /// Metres. No computed gap between two boxes exceeds the distance between the placed elements in
  /// them by more than this.
  double slack;
  double double_slack;       ///< The same, for a gap between two elements.
  double hull_slack;         ///< The same, for a gap between the corners under two boxes.
  Eigen::Vector3d offset_B;  ///< From the centre of tree B to that of tree A.
};

/// `TreePair::double_slack` alone.
[[nodiscard]] double DoubleSlack(const BoxTree& tree_a, const Eigen::Isometry3d& X_WA,
                                 const BoxTree& tree_b, const Eigen::Isometry3d& X_WB);

class ElementVisitor {
 public:
  virtual ~ElementVisitor() = default;
  /// Returns the bound from now on, which never grows; a negative one ends the traversal.
  virtual double Visit(int element_a, int element_b) = 0;
};

/// Visits, nearest first, every pair of elements that may lie within `bound` of each other.
void Traverse(const TreePair& pair, double bound, ElementVisitor& visitor);

/// A lower bound on the distance between the root boxes, and so between the solids in them.
/// Negative if they may overlap.
[[nodiscard]] double RootGap(const TreePair& pair);

}  // namespace nearmiss::exact
