// SPDX-License-Identifier: MIT
// Geometry on vectors whose lanes are configurations. Highway compiles it once for each target.

#if defined(NEARMISS_RUNTIME_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_RUNTIME_LANES_INL_H
#undef NEARMISS_RUNTIME_LANES_INL_H
#else
#define NEARMISS_RUNTIME_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "oracles/runtime/block.h"
#include "oracles/runtime/hull_support.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Real = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

HWY_INLINE Real Spread(double value) { return hn::Set(Tag(), value); }
template <class Numbers>
HWY_INLINE Real Load(const Numbers& row, std::size_t i) {
  return hn::Load(Tag(), &row[i]);
}
template <class Numbers>
HWY_INLINE void Store(Real value, Numbers& row, std::size_t i) {
  hn::Store(value, Tag(), &row[i]);
}
HWY_INLINE bool Any(Mask mask) { return !hn::AllFalse(Tag(), mask); }

HWY_INLINE unsigned Bits(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag(), mask, bytes.data());
  return bytes[0];
}

struct Vec3 {
  Real x;
  Real y;
  Real z;
};

HWY_INLINE Vec3 Spread(const Eigen::Vector3d& v) {
  return {Spread(v.x()), Spread(v.y()), Spread(v.z())};
}
HWY_INLINE Eigen::Vector3d FirstLane(const Vec3& v) {
  return {hn::GetLane(v.x), hn::GetLane(v.y), hn::GetLane(v.z)};
}
template <class Numbers>
HWY_INLINE Vec3 Load3(const Numbers* rows, std::size_t i) {
  return {Load(rows[0], i), Load(rows[1], i), Load(rows[2], i)};
}
template <class Numbers>
HWY_INLINE void Store3(const Vec3& v, Numbers* rows, std::size_t i) {
  Store(v.x, rows[0], i);
  Store(v.y, rows[1], i);
  Store(v.z, rows[2], i);
}

HWY_INLINE Vec3 operator+(const Vec3& a, const Vec3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vec3 operator-(const Vec3& v) { return {hn::Neg(v.x), hn::Neg(v.y), hn::Neg(v.z)}; }
HWY_INLINE Vec3 Choose(Mask mask, const Vec3& yes, const Vec3& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}
HWY_INLINE Vec3 Scale(Real s, const Vec3& v) { return {s * v.x, s * v.y, s * v.z}; }
/// s v + w.
HWY_INLINE Vec3 ScaleAdd(Real s, const Vec3& v, const Vec3& w) {
  return {hn::MulAdd(s, v.x, w.x), hn::MulAdd(s, v.y, w.y), hn::MulAdd(s, v.z, w.z)};
}
HWY_INLINE Vec3 Abs(const Vec3& v) { return {hn::Abs(v.x), hn::Abs(v.y), hn::Abs(v.z)}; }
HWY_INLINE Real Dot(const Vec3& a, const Vec3& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}
HWY_INLINE Vec3 Cross(const Vec3& a, const Vec3& b) {
  return {hn::MulSub(a.y, b.z, a.z * b.y), hn::MulSub(a.z, b.x, a.x * b.z),
          hn::MulSub(a.x, b.y, a.y * b.x)};
}
HWY_INLINE Real Norm(const Vec3& v) { return hn::Sqrt(Dot(v, v)); }

/// X_AB: B's axes and origin, in A.
struct Pose {
  Vec3 x;
  Vec3 y;
  Vec3 z;
  Vec3 origin;
};

HWY_INLINE Pose Spread(const Eigen::Isometry3d& X) {
  const auto column = [&](int j) HWY_ATTR {
    return Vec3{Spread(X(0, j)), Spread(X(1, j)), Spread(X(2, j))};
  };
  return {column(0), column(1), column(2), column(3)};
}
template <class Numbers>
HWY_INLINE Pose LoadPose(const std::array<Numbers, 12>& rows, std::size_t i) {
  return {Load3(rows.data(), i), Load3(&rows[3], i), Load3(&rows[6], i), Load3(&rows[9], i)};
}
HWY_INLINE Vec3 Rotate(const Pose& X_AB, const Vec3& v_B) {
  return ScaleAdd(v_B.x, X_AB.x, ScaleAdd(v_B.y, X_AB.y, Scale(v_B.z, X_AB.z)));
}
HWY_INLINE Vec3 Place(const Pose& X_AB, const Vec3& p_B) {
  return ScaleAdd(p_B.x, X_AB.x, ScaleAdd(p_B.y, X_AB.y, ScaleAdd(p_B.z, X_AB.z, X_AB.origin)));
}
HWY_INLINE Vec3 Unrotate(const Pose& X_AB, const Vec3& v_A) {
  return {Dot(X_AB.x, v_A), Dot(X_AB.y, v_A), Dot(X_AB.z, v_A)};
}
HWY_INLINE Vec3 Unplace(const Pose& X_AB, const Vec3& p_A) {
  return Unrotate(X_AB, p_A - X_AB.origin);
}

HWY_INLINE Pose Place(const Pose& X_AB, const Pose& X_BC) {
  return {Rotate(X_AB, X_BC.x), Rotate(X_AB, X_BC.y), Rotate(X_AB, X_BC.z),
          Place(X_AB, X_BC.origin)};
}
HWY_INLINE Pose Unplace(const Pose& X_AB, const Pose& X_AC) {
  return {Unrotate(X_AB, X_AC.x), Unrotate(X_AB, X_AC.y), Unrotate(X_AB, X_AC.z),
          Unplace(X_AB, X_AC.origin)};
}

/// From `center - half` to `center + half`.
struct Segment {
  Vec3 center;
  Vec3 half;
};

HWY_INLINE Segment Spread(const CapsuleBound& capsule) {
  return {Spread(capsule.center), Spread(capsule.half)};
}
HWY_INLINE Segment Place(const Pose& X_AB, const Segment& s_B) {
  return {Place(X_AB, s_B.center), Rotate(X_AB, s_B.half)};
}
HWY_INLINE Segment Unplace(const Pose& X_AB, const Segment& s_A) {
  return {Unplace(X_AB, s_A.center), Unrotate(X_AB, s_A.half)};
}

HWY_INLINE Real ClampedRatio(Real numerator, Real denominator) {
  const Real ratio = numerator / hn::Max(denominator, Spread(1e-200));
  return hn::Min(hn::Max(ratio, Spread(-1.0)), Spread(1.0));
}

HWY_INLINE Real DistanceSq(const Segment& a, const Vec3& p) {
  const Vec3 w = a.center - p;
  const Vec3 gap = ScaleAdd(hn::Neg(ClampedRatio(Dot(w, a.half), Dot(a.half, a.half))), a.half, w);
  return Dot(gap, gap);
}

/// Cross products keep this accurate for segments that are all but parallel.
HWY_INLINE Real DistanceSq(const Segment& a, const Segment& b) {
  const Vec3 w = b.center - a.center;
  const Vec3 across = Cross(a.half, b.half);
  const Real s = ClampedRatio(Dot(Cross(w, b.half), across), Dot(across, across));
  const Real t = ClampedRatio(Dot(Scale(s, a.half) - w, b.half), Dot(b.half, b.half));
  return DistanceSq(a, ScaleAdd(t, b.half, b.center));
}

/// Whether a distance, given by its square, is at most `limit`, which may be negative.
HWY_INLINE Mask Within(Real distance_sq, Real limit) {
  return distance_sq <= limit * hn::Abs(limit);
}

/// The signed distance of a point that lies `excess` beyond each of a box's three slabs.
HWY_INLINE Real SignedNorm(const Vec3& excess) {
  const Real zero = Spread(0.0);
  const Vec3 outside{hn::Max(excess.x, zero), hn::Max(excess.y, zero), hn::Max(excess.z, zero)};
  return Norm(outside) + hn::Min(hn::Max(excess.x, hn::Max(excess.y, excess.z)), zero);
}

/// A lower bound on the signed distance from a centred box to a segment; exact for a point.
HWY_INLINE Real BoxGap(const Vec3& half, const Segment& segment) {
  return SignedNorm(Abs(segment.center) - Abs(segment.half) - half);
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
