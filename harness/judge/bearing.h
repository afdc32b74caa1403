#pragma once

#include <span>
#include <vector>
#include "oracles/exact/exact_cell.h"

namespace nearmiss {

/// Where two neighbouring bodies are meant to meet, as docs/assumptions.md states it.
class Bearing {
 public:
  /// `exact_cell` must outlive this.
  Bearing(const exact::ExactCell& exact_cell, const Pair& pair);

  void Pose(std::span<const double> q);

  /// The free joints that move one body against the other.
  [[nodiscard]] const std::vector<int>& joints() const { return joints_; }

  /// Whether two bodies that approach at these nearest points run into each other, and do not just
  /// meet at the bearing or along the slide.
  [[nodiscard]] bool IsHit(const Eigen::Vector3d& p_WA, const Eigen::Vector3d& p_WB) const;

  /// Whether one body lies deeper in the other than a graze, away from the bearing. It tries a few
  /// hundred points of their surfaces.
  [[nodiscard]] bool OverlapsElsewhere() const;

  /// The number of such overlaps that reach neither the bearing nor each other without a break.
  /// With a `gap`, coming that near counts as an overlap.
  [[nodiscard]] int CountSeparateOverlaps(double gap) const;

 private:
  struct Ball {
    Eigen::Vector3d centre;
    double radius;
  };

  [[nodiscard]] bool Holds(const Eigen::Vector3d& p_W, double radius) const;
  [[nodiscard]] std::vector<Ball> OverlapElsewhere(double gap) const;
  [[nodiscard]] bool IsUnbroken(const Ball& from_W, const Eigen::Vector3d& to_W,
                                double bearing_radius, double spared) const;
  [[nodiscard]] bool ReachesBearing(const Ball& ball_W) const;
  [[nodiscard]] double LeastWidth(int side, const Eigen::Vector3d& axis_W) const;
  [[nodiscard]] const Eigen::Isometry3d& X_WB(int side) const;

  const exact::ExactCell& exact_cell_;
  std::array<int, 2> bodies_;
  std::vector<int> joints_;
  std::vector<int> links_;     ///< Those between the bodies that a joint moves.
  std::vector<double> radii_;  ///< For each of them.
  int mount_ = kNone;  ///< With no joint between them, the link by which one hangs from the other.
  std::array<std::vector<Ball>, 2> surfaces_;  ///< Each in its body's frame.
  std::vector<Eigen::Isometry3d> X_WL_;
};

}  // namespace nearmiss
