#pragma once

#include <vector>

#include "oracles/fit/close_approaches.h"

namespace nearmiss::fit {

/// Spheres or capsules, one in each column: centre, radius, and half the axis.
using Rounds = Eigen::Matrix<double, 7, Eigen::Dynamic>;

/// Moves spheres or capsules so that they cover some points at the least cost to some cost points.
/// An instance serves one thread.
class RoundCover {
 public:
  /// `size` is the body's radius.
  RoundCover(const std::vector<Eigen::Vector3d>& points, const std::vector<CostPoint>& cost_points,
             double size, bool capsules);

  /// Returns the cost that the result would have once it is grown to cover the points. `firm`
  /// leaves a tenth as much to grow, and takes longer.
  double Optimise(Rounds& rounds, bool firm);

  /// What the last evaluation found of one shape.
  struct Load {
    std::vector<Eigen::Vector3d> points;  ///< Those that are nearest to it.
    std::vector<double> outside;          ///< For each of them; negative within.
    double pressure = 0;                  ///< The cost of its cost points.
  };
  [[nodiscard]] std::vector<Load> Loads(const Rounds& rounds);

 private:
  static constexpr int kBlockSize = 32;
  using Lanes = std::array<float, kBlockSize>;

  /// Neighbouring points, so that most shapes can be ruled out for all of them at once.
  struct Block {
    std::array<Lanes, 3> p;
    Eigen::Vector3d center;
    double radius;
    std::vector<int> members;
  };

  [[nodiscard]] std::vector<Block> MakeBlocks(const std::vector<Eigen::Vector3d>& points) const;
  /// Calls `visit(member, shape)` with the nearest shape of each point that may be above `floor`.
  template <class Visit>
  void ForEachNearest(const std::vector<Block>& blocks, const Rounds& rounds, double floor,
                      Visit visit);
  double Evaluate(const Rounds& rounds, double stiffness, Rounds& gradient);
  void Descend(Rounds& rounds, double stiffness, int steps);

  std::vector<Eigen::Vector3d> points_;
  std::vector<CostPoint> cost_points_;
  double size_;
  bool capsules_;
  double length_price_ = 0;
  Eigen::Vector3d origin_;  ///< Of the blocks' single-precision coordinates.
  std::vector<Block> point_blocks_;
  std::vector<Block> cost_point_blocks_;
  std::vector<double> at_center_;
  std::vector<int> nearest_;  ///< For each cost point, the nearest shape.
  double penalty_ =
      0;  ///< The share of the last evaluation's cost that is due to uncovered points.
};

}  // namespace nearmiss::fit
