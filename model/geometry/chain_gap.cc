#include "model/geometry/chain_gap.h"

#include "base/figures.h"
#include "model/geometry/link_spheres.h"

namespace nearmiss {

GraspGap ChainGap(const Cell& cell, std::span<const double> q) {
  GraspGap widest;
  if (cell.second_grasps.empty()) return widest;
  const std::vector<Eigen::Isometry3d> X_WL = PlaceCellLinks(cell, q);
  for (const SecondGrasp& grasp : cell.second_grasps) {
    // C is the payload, where its second holder would have it.
    const Eigen::Isometry3d X_BC =
        X_WL[cell.bodies[grasp.body].link].inverse() * X_WL[grasp.holder] * grasp.X_HB;
    const double gap =
        X_BC.translation().norm() + grasp.reach * Eigen::AngleAxisd(X_BC.linear()).angle();
    if (widest.grasp == nullptr || gap / grasp.tolerance > widest.gap / widest.grasp->tolerance)
      widest = {&grasp, gap};
  }
  return widest;
}

std::string DescribeGap(const Cell& cell, const GraspGap& gap) {
  return cell.links[FirstHolder(cell, *gap.grasp)].name + " and " +
         cell.links[gap.grasp->holder].name + " put " + cell.bodies[gap.grasp->body].name +
         " up to " + FormatLength(gap.gap) + " apart";
}

}  // namespace nearmiss
