#include "oracles/exact/kinematics.h"

namespace nearmiss::exact {

[[gnu::flatten]] Eigen::Isometry3d PlaceLink(const Link& link, std::span<const double> q,
                                             const Eigen::Isometry3d& X_WP) {
  Eigen::Isometry3d X_WJ = Compose(X_WP, link.X_PJ);
  if (link.motion == Motion::kFixed) return X_WJ;
  const double value = link.multiplier * q[link.joint] + link.offset;
  Eigen::Isometry3d X_JL = Eigen::Isometry3d::Identity();
  if (link.motion == Motion::kTurns) {
    X_JL.linear() = Eigen::AngleAxisd(value, link.axis).toRotationMatrix();
  } else {
    X_JL.translation() = value * link.axis;
  }
  return Compose(X_WJ, X_JL);
}

void PlaceLinks(const Cell& cell, std::span<const double> q, std::vector<Eigen::Isometry3d>& X_WL) {
  const bool is_first = X_WL.size() != cell.links.size();
  X_WL.resize(cell.links.size(), Eigen::Isometry3d::Identity());
  for (std::size_t i = 1; i < cell.links.size(); ++i) {
    const Link& link = cell.links[i];
    // There may be thousands of obstacles, and they stay where they are.
    if (!is_first && link.parent == 0 && link.motion == Motion::kFixed) continue;
    X_WL[i] = PlaceLink(link, q, X_WL[link.parent]);
  }
}

}  // namespace nearmiss::exact
