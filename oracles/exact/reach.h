#pragma once

#include <vector>

#include "oracles/exact/solid.h"

namespace nearmiss::exact {

/// Answers how far a solid reaches from a point or a line, all in the solid's frame.
class Reach {
 public:
  explicit Reach(const Solid& solid);

  /// From the line through `p_B` along the unit vector `axis_B`; from the point if that is zero.
  [[nodiscard]] double From(const Eigen::Vector3d& p_B, const Eigen::Vector3d& axis_B) const;

  [[nodiscard]] double FromSegment(const Eigen::Vector3d& p_BFrom,
                                   const Eigen::Vector3d& p_BTo) const;

 private:
  struct Ball {
    Eigen::Vector3d center;
    double radius;
  };
  /// A ball around the balls from `first` to `last`, with two smaller ones or none inside it.
  struct Node {
    Ball bound;
    int first;
    int last;
    int second_child;  ///< The first follows the node.
  };

  void Build(int first, int last);

  std::vector<Ball> balls_;  ///< Their hull is the solid's.
  std::vector<Node> nodes_;
};

}  // namespace nearmiss::exact
