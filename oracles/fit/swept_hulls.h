#pragma once

#include <array>
#include <vector>

#include "oracles/fit/pair_bounds.h"

namespace nearmiss::fit {

/// Looks for a plane between all that a pair's two bodies sweep over a box of joint values, as
/// docs/proof.md argues. What it gives away falls with the square of the box's width, where the
/// travel falls only with the width, but it sees no recess. An instance serves one thread.
class SweptHulls {
 public:
  /// `exact_cell` and `reaches` must outlive this.
  SweptHulls(const exact::ExactCell& exact_cell, const Reaches& reaches, int pair);

  /// True only if the distance is above `limit` throughout the box that `bounds` has taken.
  [[nodiscard]] bool AreApart(const PairBounds& bounds, double limit);

 private:
  /// One body. It stays within `bulge` of the hull of its copies at the poses `X_WB`.
  struct Sweep {
    const exact::BoxTree* tree;
    const exact::Reach* reach;
    int link;
    /// Some of its outermost points. They only choose the plane, and no bound rests on them.
    Eigen::Matrix<double, Eigen::Dynamic, 3> outline_B = {};
    std::vector<Eigen::Isometry3d> X_WB = {};
    double bulge = 0;

    void Add(const Link& moving, const Eigen::Isometry3d& X_WL, double half);
    /// The outline's point that is furthest along `n_W`, over all the poses.
    [[nodiscard]] Eigen::Vector3d Furthest(const Eigen::Vector3d& n_W) const;
    /// No point of the sweep is further along the unit vector.
    [[nodiscard]] double Support(const Eigen::Vector3d& n_W) const;
  };

  const Cell& cell_;
  std::array<Sweep, 2> sweeps_;
};

}  // namespace nearmiss::fit
