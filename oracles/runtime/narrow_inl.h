// SPDX-License-Identifier: MIT
// The distance between two bodies' shapes, in every lane. Highway compiles it once for each target.

#if defined(NEARMISS_RUNTIME_NARROW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_RUNTIME_NARROW_INL_H
#undef NEARMISS_RUNTIME_NARROW_INL_H
#else
#define NEARMISS_RUNTIME_NARROW_INL_H
#endif

#include "oracles/runtime/lanes_inl.h"
#include "oracles/runtime/model.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

/// What is wanted of a pair's distance, and the least found so far.
struct Want {
  Real nominal_margin;
  Real worst_margin;
  Real measure_below;
  Real distance;
};

/// Shapes further apart than this change nothing.
HWY_INLINE Real Interest(const Want& want) {
  const Real undecided = hn::IfThenElse(
      want.distance > want.worst_margin, want.worst_margin,
      hn::IfThenElse(want.distance > want.nominal_margin, want.nominal_margin, Spread(-kInfinity)));
  return hn::Max(undecided, hn::Min(want.distance, want.measure_below));
}

/// H is the host's frame and F the guest's; `core` is the axis of the guest shape's capsule, in H.
/// Where no closed form applies, it calls `defer(host, guest, lower_bounds, lanes)`.
template <class Defer>
HWY_INLINE void MeasureShapes(const Convex& host, const Convex& guest, const Segment& core,
                              const Pose& X_HF, Want& want, Defer defer) {
  using Kind = Convex::Kind;
  const Real guest_radius = Spread(guest.bound_F.radius);
  const auto between_capsules = [&]() HWY_ATTR {
    const Real axes_sq = guest.kind == Kind::kSphere ? DistanceSq(Spread(host.bound_F), core.center)
                                                     : DistanceSq(Spread(host.bound_F), core);
    return hn::Sqrt(axes_sq) - guest_radius - Spread(host.bound_F.radius);
  };
  if (host.IsRound() && guest.IsRound()) {
    want.distance = hn::Min(want.distance, between_capsules());
    return;
  }

  const Real interest = Interest(want);
  Real lower = Spread(-kInfinity);
  if (!host.IsRound()) {
    const Segment core_G = Unplace(Spread(host.X_FG), core);
    lower = BoxGap(Spread(host.half), core_G) - guest_radius;
    if (host.kind == Kind::kCylinder && guest.kind == Kind::kSphere) {
      const Vec3& p = core_G.center;
      lower = SignedNorm({hn::Sqrt(hn::MulAdd(p.x, p.x, p.y * p.y)) - Spread(host.half.x()),
                          Spread(-kInfinity), hn::Abs(p.z) - Spread(host.half.z())}) - guest_radius;
    }
    if (host.kind != Kind::kHull && guest.kind == Kind::kSphere) {
      want.distance = hn::Min(want.distance, lower);
      return;
    }
    if (!Any(lower <= interest)) return;
  }
  lower = hn::Max(lower, between_capsules());
  if (!Any(lower <= interest)) return;
  if (!guest.IsRound()) {
    const Segment host_core = Unplace(Spread(guest.X_FG), Unplace(X_HF, Spread(host.bound_F)));
    lower = hn::Max(lower, BoxGap(Spread(guest.half), host_core) - Spread(host.bound_F.radius));
  }
  if (Any(lower <= interest)) defer(host, guest, lower, Bits(lower <= interest));
}

HWY_INLINE Real DistanceFromSpheres(const Model::Body& host, const Vec3& p_H) {
  Real distance = Spread(kInfinity);
  for (const Model::Body::SphereRun& run : host.sphere_runs) {
    Real least_sq = Spread(kInfinity);
    for (const Eigen::Vector3d& center : run.centers_F) {
      const Vec3 gap = p_H - Spread(center);
      least_sq = hn::Min(least_sq, Dot(gap, gap));
    }
    distance = hn::Min(distance, hn::Sqrt(least_sq) - Spread(run.radius));
  }
  return distance;
}

/// Lowers `want.distance` to the bodies' distance, wherever that is of interest and a closed
/// form gives it.
template <class Defer>
HWY_INLINE void MeasureBodies(const Model::Body& host, const Model::Body& guest, const Pose& X_HF,
                              Want& want, Defer defer) {
  // Testing a bound costs about as much as this many spheres.
  constexpr std::size_t kFewSpheres = 6;
  const bool bound_pays =
      host.sphere_count > kFewSpheres || host.shapes.size() > host.sphere_count + 1;
  for (const Convex& shape : guest.shapes) {
    const Segment core = Place(X_HF, Spread(shape.bound_F));
    const bool is_sphere = shape.kind == Convex::Kind::kSphere;
    if (bound_pays) {
      const Real apart = Interest(want) + Spread(host.bound_F.radius + shape.bound_F.radius);
      const Real axes_sq = is_sphere ? DistanceSq(Spread(host.bound_F), core.center)
                                     : DistanceSq(Spread(host.bound_F), core);
      if (!Any(Within(axes_sq, apart))) continue;
    }
    if (is_sphere) {
      want.distance =
          hn::Min(want.distance, DistanceFromSpheres(host, core.center) - Spread(shape.radius));
    }
    for (const Convex& other : std::span(host.shapes).subspan(is_sphere ? host.sphere_count : 0)) {
      MeasureShapes(other, shape, core, X_HF, want, defer);
    }
  }
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
