// SPDX-License-Identifier: MIT
// The farthest point of a shape's core along a direction. Highway compiles it once for each target.

#if defined(NEARMISS_RUNTIME_SUPPORT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_RUNTIME_SUPPORT_INL_H
#undef NEARMISS_RUNTIME_SUPPORT_INL_H
#else
#define NEARMISS_RUNTIME_SUPPORT_INL_H
#endif

#include "oracles/runtime/convex.h"
#include "oracles/runtime/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

/// Of a box, a segment or a point.
HWY_INLINE Vec3 FarthestCorner(const Vec3& half, const Vec3& direction) {
  return {hn::CopySignToAbs(half.x, direction.x), hn::CopySignToAbs(half.y, direction.y),
          hn::CopySignToAbs(half.z, direction.z)};
}

/// Of a cylinder.
HWY_INLINE Vec3 FarthestOnRim(const Vec3& half, const Vec3& direction) {
  const Real across_sq = hn::MulAdd(direction.x, direction.x, direction.y * direction.y);
  const Real scale = half.x / hn::Sqrt(hn::Max(across_sq, Spread(1e-300)));
  return {scale * direction.x, scale * direction.y, hn::CopySignToAbs(half.z, direction.z)};
}

/// The number of the cell that holds each direction, on cubes with `side` cells along an edge.
HWY_INLINE Real CellOf(const Vec3& direction, Real side) {
  const Vec3 size = Abs(direction);
  const Real longest = hn::Max(size.x, hn::Max(size.y, size.z));
  const auto by_axis = [&](Real x, Real y, Real z) HWY_ATTR {
    return hn::IfThenElse(size.x == longest, x, hn::IfThenElse(size.y == longest, y, z));
  };
  const Real middle = Spread(0.5) * side;
  const Real scale = middle / hn::Max(longest, Spread(1e-300));
  const auto step = [&](Real across) HWY_ATTR {
    const Real place = hn::MulAdd(across, scale, middle);
    // Written so that even a NaN lands in a cell.
    return hn::IfThenElseZero(place > Spread(0.0), hn::Floor(hn::Min(place, side - Spread(1.0))));
  };
  const Mask backwards = by_axis(direction.x, direction.y, direction.z) < Spread(0.0);
  const Real face =
      by_axis(Spread(0.0), Spread(2.0), Spread(4.0)) + hn::IfThenElseZero(backwards, Spread(1.0));
  return hn::MulAdd(hn::MulAdd(face, side, step(by_axis(direction.y, direction.z, direction.x))),
                    side, step(by_axis(direction.z, direction.x, direction.y)));
}

/// The position of the greatest value, given each lane's greatest and where its vector starts.
HWY_INLINE std::size_t PlaceOfGreatest(Real greatest, Real starts) {
  if (kLanes == 1) return static_cast<int>(hn::GetLane(starts));
  Pack start_of;
  hn::Store(starts, Tag(), start_of.data());
  const unsigned lanes = Bits(greatest == hn::MaxOfLanes(Tag(), greatest)) | 1U << (kLanes - 1);
  const int lane = std::countr_zero(lanes);
  return static_cast<int>(start_of[lane]) + lane;
}

/// For one direction, which is the same in every lane, and its cell.
HWY_INLINE std::array<double, 3> FarthestInCell(const HullSupport::Table& table,
                                                HullSupport::Cell cell, const Vec3& direction) {
  const std::array<Pack, 3>* const packs = &table.packs[cell.first_pack];
  const auto heights = [&](std::size_t first) HWY_ATTR {
    return Dot(direction, Load3(packs[first / Pack::kSize].data(), first % Pack::kSize));
  };
  Real highest = heights(0);
  Real starts = Spread(0.0);
  for (int first = kLanes; first < cell.count; first += kLanes) {
    const Real height = heights(first);
    starts = hn::IfThenElse(height > highest, Spread(first), starts);
    highest = hn::Max(highest, height);
  }
  const std::size_t index = PlaceOfGreatest(highest, starts);
  const std::array<Pack, 3>& pack = packs[index / Pack::kSize];
  const std::size_t lane = index % Pack::kSize;
  return {pack[0][lane], pack[1][lane], pack[2][lane]};
}

/// For one direction, which is the same in every lane.
HWY_INLINE std::array<double, 3> FarthestOfHull(const HullSupport::Table& table,
                                                const Vec3& direction) {
  // CellOf for one direction, which ends sooner in plain numbers.
  const auto [x, y, z] =
      std::array{hn::GetLane(direction.x), hn::GetLane(direction.y), hn::GetLane(direction.z)};
  const std::array entries = {x, y, z, x, y};
  const double planar = std::max(std::abs(x), std::abs(y));
  const int axis = std::max(static_cast<int>(std::abs(y) > std::abs(x)),
                            2 * static_cast<int>(std::abs(z) > planar));
  const double middle = 0.5 * table.side;
  const double scale = middle / std::max(std::max(planar, std::abs(z)), 1e-300);
  const auto step = [&](double across) {
    return std::min(static_cast<int>(std::max(0.0, across * scale + middle)), table.side - 1);
  };
  const int face = 2 * axis + static_cast<int>(entries[axis] < 0);
  const int cell =
      (face * table.side + step(entries[axis + 1])) * table.side + step(entries[axis + 2]);
  return FarthestInCell(table, table.cells[cell], direction);
}

/// For one direction in the shape's frame G, which is the same in every lane.
HWY_INLINE Vec3 Farthest(const Convex& shape, const Vec3& direction) {
  if (shape.kind == Convex::Kind::kHull) {
    const auto [x, y, z] = FarthestOfHull(*shape.hull.table(), direction);
    return {Spread(x), Spread(y), Spread(z)};
  }
  return shape.kind == Convex::Kind::kCylinder ? FarthestOnRim(Spread(shape.half), direction)
                                               : FarthestCorner(Spread(shape.half), direction);
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
