// Lower bounds between the corners under two boxes. Highway compiles it once for each target.

#if defined(NEARMISS_EXACT_HULL_GAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_EXACT_HULL_GAPS_INL_H
#undef NEARMISS_EXACT_HULL_GAPS_INL_H
#else
#define NEARMISS_EXACT_HULL_GAPS_INL_H
#endif

#include "oracles/exact/direction_search.h"
#include "oracles/exact/lanes_inl.h"
#include "oracles/exact/traversal.h"

// A box sticks out past a sharp edge by about a triangle's width, and so seems near to many
// triangles that its contents are not near to. The hull of those contents does not.

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

// Metres. Between these, no height along a direction leaves the range of single precision.
constexpr double kShortestDirection = 1e-12;
constexpr double kLongestDirection = 1e12;

/// The corner of a run that lies farthest along a direction, relative to the tree's centre.
HWY_INLINE Eigen::Vector3d FarthestCorner(const BoxTree& tree, CornerRun run,
                                          const Eigen::Vector3d& direction) {
  const hn::CappedTag<float, CornerPack::kSize> tag;
  const hn::RebindToSigned<decltype(tag)> index_tag;
  const CornerPack* const packs = &tree.corners[run.first];
  const std::array along = {hn::Set(tag, static_cast<float>(direction.x())),
                            hn::Set(tag, static_cast<float>(direction.y())),
                            hn::Set(tag, static_cast<float>(direction.z()))};
  auto highest = hn::Neg(hn::Inf(tag));
  auto starts = hn::Zero(index_tag);
  for (std::size_t first = 0; first < run.packs * CornerPack::kSize; first += hn::Lanes(tag)) {
    const auto load = [&](int axis) HWY_ATTR {
      return hn::Load(tag, &packs[first / CornerPack::kSize].at[axis][first % CornerPack::kSize]);
    };
    const auto height = Dot(along, {load(0), load(1), load(2)});
    starts = hn::IfThenElse(hn::RebindMask(index_tag, height > highest),
                            hn::Set(index_tag, static_cast<std::int32_t>(first)), starts);
    highest = hn::Max(highest, height);
  }
  std::array<std::int32_t, CornerPack::kSize> start_of;
  hn::StoreU(starts, index_tag, start_of.data());
  const std::size_t lane = hn::FindKnownFirstTrue(tag, highest == hn::MaxOfLanes(tag, highest));
  const std::size_t index = start_of[lane] + lane;
  const auto& at = packs[index / CornerPack::kSize].at;
  const std::size_t slot = index % CornerPack::kSize;
  return {at[0][slot], at[1][slot], at[2][slot]};
}

/// What lies under one box: a run of corners, or else one element.
struct Contents {
  const BoxTree& tree;
  CornerRun run;
  const Element* element;

  [[nodiscard]] bool IsListed() const { return element != nullptr || run.packs > 0; }
  [[nodiscard]] double radius() const { return element != nullptr ? element->radius : 0; }

  [[nodiscard]] HWY_INLINE Eigen::Vector3d Farthest(const Eigen::Vector3d& direction) const {
    if (element == nullptr) return FarthestCorner(tree, run, direction);
    const Corners& core = element->core;
    const std::array heights = {direction.dot(core[0]), direction.dot(core[1]),
                                direction.dot(core[2])};
    const int ahead = heights[1] > heights[0] ? 1 : 0;
    const int last = heights[2] > std::max(heights[0], heights[1]) ? 2 : 0;
    return core[std::max(ahead, last)] - tree.p_BCenter;
  }
};

/// Whether some direction shows a gap of more than `limit` between the contents of A and B. It
/// starts from `direction_B`, which is not zero and leads from A to B, and leaves its last try
/// there.
HWY_INLINE bool HullsAreApart(const TreePair& pair, const Contents& a, const Contents& b,
                              double limit, Eigen::Vector3d& direction_B) {
  constexpr int kMostTries = 10;
  const auto R_BA = pair.X_BA.leftCols<3>();
  const double reach = limit + a.radius() + b.radius();
  DirectionSearch search;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Eigen::Vector3d across = b.Farthest(-direction_B) - pair.offset_B -
                                   R_BA * a.Farthest(R_BA.transpose() * direction_B);
    if (across.dot(direction_B) > reach * direction_B.norm()) return true;
    const Eigen::Vector3d nearest = search.Add(across);
    const double length_sq = nearest.squaredNorm();
    const bool is_usable = length_sq > kShortestDirection * kShortestDirection &&
                           length_sq < kLongestDirection * kLongestDirection;
    if (!is_usable) return false;
    direction_B = nearest;
    if (length_sq <= reach * reach) return false;
  }
  return false;
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
