#pragma once

#include <span>
#include <string>

#include "model/cell/cell.h"

namespace nearmiss {

/// How far a configuration is from closing one chain.
struct GraspGap {
  const SecondGrasp* grasp = nullptr;  ///< Null if the cell has none.
  /// Metres. The two holders put no point of the payload further apart.
  double gap = 0;

  [[nodiscard]] bool IsClosed() const { return grasp == nullptr || gap <= grasp->tolerance; }
};

/// For the second grasp whose gap is the widest against its tolerance.
[[nodiscard]] GraspGap ChainGap(const Cell& cell, std::span<const double> q);

/// "left/tool and right/tool put crate up to 12 mm apart", for a gap that has a grasp.
[[nodiscard]] std::string DescribeGap(const Cell& cell, const GraspGap& gap);

/// The link from which the payload hangs.
[[nodiscard]] inline int FirstHolder(const Cell& cell, const SecondGrasp& grasp) {
  return cell.links[cell.bodies[grasp.body].link].parent;
}

}  // namespace nearmiss
