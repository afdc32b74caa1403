#pragma once

#include <vector>

#include "oracles/exact/solid.h"

namespace nearmiss::exact {

/// Balls side by side. Unused lanes have a radius of minus infinity.
struct alignas(64) BallPack {
  static constexpr std::size_t kSize = 8;
  std::array<std::array<double, kSize>, 3> center{};
  std::array<double, kSize> radius{};
};

/// Answers how far a solid reaches from a point or a line, all in the solid's frame.
class Reach {
 public:
  explicit Reach(const Solid& solid);

  /// From the line through `p_B` along the unit vector `axis_B`; from the point if that is zero.
  [[nodiscard]] double From(const Eigen::Vector3d& p_B, const Eigen::Vector3d& axis_B) const;

  [[nodiscard]] double FromSegment(const Eigen::Vector3d& p_BFrom,
                                   const Eigen::Vector3d& p_BTo) const;

 private:
  /// The hull of the first level's balls is the solid's. Ball i of each further level holds pack i
  /// of the level before, and the last level is one pack.
  std::vector<std::vector<BallPack>> levels_;
};

}  // namespace nearmiss::exact
