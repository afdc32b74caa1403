#pragma once

#include <array>
#include <bitset>

#include "oracles/exact/solid.h"
#include "oracles/exact/traversal.h"

namespace nearmiss::exact {

/// A coarse picture of a solid, which proves most deep overlaps without a search: some of its
/// points, and the voxels of its root box that lie wholly inside one of its shells.
class Interior {
 public:
  explicit Interior(const Solid& solid);

  /// Whether a point of either solid is proven to lie inside the other. `trees` poses them.
  [[nodiscard]] static bool Overlap(const Interior& a, const Interior& b, const TreePair& trees);

  static constexpr int kSide = 32;
  using Voxels = std::bitset<std::size_t{kSide} * kSide * kSide>;

 private:
  static constexpr std::size_t kPacks = 8;

  /// `to_own` leads from the other's centred frame to this solid's.
  [[nodiscard]] bool HoldsPointOf(const Interior& other, const TreePair::Map& to_own,
                                  double slack) const;

  std::array<CornerPack, kPacks> points_{};
  /// From the centred frame to one in which the voxels are unit cubes.
  Eigen::Matrix<float, 3, 4> to_voxels_;
  double padding_ = 0;  ///< Metres. No surface is this near to a voxel that is inside.
  bool has_inside_ = false;
  Voxels inside_;
};

}  // namespace nearmiss::exact
