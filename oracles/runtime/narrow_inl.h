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
                          Spread(-kInfinity), hn::Abs(p.z) - Spread(host.half.z())}) -
              guest_radius;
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

/// A shape's capsule, and the ball about its centre.
struct ShapeBound {
  Segment axis;
  Real inverse_half_sq;
  Real radius;
  Real ball_radius;
};

HWY_INLINE ShapeBound BoundOf(const Convex& shape, const Segment& axis) {
  return {axis, Spread(shape.inverse_half_sq), Spread(shape.bound_F.radius),
          Spread(shape.bound_F.ball_radius)};
}

/// Tests each one's ball against the other's capsule, which takes no root and no division.
HWY_INLINE Mask MayBeNear(const ShapeBound& a, const ShapeBound& b, Real interest) {
  const Vec3 offset = a.axis.center - b.axis.center;
  const auto reaches = [&](const ShapeBound& capsule, const ShapeBound& ball) HWY_ATTR {
    const Real along = Dot(offset, capsule.axis.half) * capsule.inverse_half_sq;
    const Real share = hn::Min(hn::Max(along, Spread(-1.0)), Spread(1.0));
    const Vec3 gap = offset - Scale(share, capsule.axis.half);
    const Real limit = interest + capsule.radius + ball.ball_radius;
    return Within(Dot(gap, gap), limit);
  };
  return hn::And(reaches(a, b), reaches(b, a));
}

/// Shapes are tried in runs of this many, with no branch, and the near ones then measured.
constexpr std::size_t kShapesInARun = 32;

/// Lowers `want.distance` to the bodies' distance, wherever that is of interest and a closed
/// form gives it.
template <class Defer>
HWY_INLINE void MeasureBodies(const Model::Body& host, const Model::Body& guest, const Pose& X_HF,
                              Want& want, Defer defer) {
  // Testing the body's bound costs about as much as this many shapes.
  constexpr std::size_t kFewShapes = 7;
  for (const Convex& shape : guest.shapes) {
    const Segment core = Place(X_HF, Spread(shape.bound_F));
    const bool is_sphere = shape.kind == Convex::Kind::kSphere;
    if (host.shapes.size() > kFewShapes) {
      const Real apart = Interest(want) + Spread(host.bound_F.radius + shape.bound_F.radius);
      const Real axes_sq = is_sphere ? DistanceSq(Spread(host.bound_F), core.center)
                                     : DistanceSq(Spread(host.bound_F), core);
      if (!Any(Within(axes_sq, apart))) continue;
    }
    const bool spheres_at_once = is_sphere && host.sphere_count > 1;
    if (spheres_at_once) {
      want.distance =
          hn::Min(want.distance, DistanceFromSpheres(host, core.center) - Spread(shape.radius));
    }
    const std::size_t count = host.shapes.size();
    for (std::size_t first = spheres_at_once ? host.sphere_count : 0; first < count;
         first += kShapesInARun) {
      std::uint32_t near = count == 1 ? 1 : 0;
      const Real interest = Interest(want);
      for (std::size_t i = first; count > 1 && i < std::min(first + kShapesInARun, count); ++i) {
        const Convex& other = host.shapes[i];
        const Mask lanes =
            MayBeNear(BoundOf(other, Spread(other.bound_F)), BoundOf(shape, core), interest);
        near |= static_cast<std::uint32_t>(Any(lanes)) << (i - first);
      }
      for (; near != 0; near &= near - 1) {
        MeasureShapes(host.shapes[first + std::countr_zero(near)], shape, core, X_HF, want, defer);
      }
    }
  }
}

/// The same for one configuration, which is in the first lane. The other lanes serve to try the
/// host's shapes side by side.
template <class Defer>
HWY_INLINE void MeasureBodiesOnce(const Model::Body& host, const Model::Body& guest,
                                  const Pose& X_HF, Want& want, Defer defer) {
  for (const Convex& shape : guest.shapes) {
    const Segment core = Place(X_HF, Spread(shape.bound_F));
    const Real interest = Spread(hn::GetLane(Interest(want)));
    for (std::size_t first = 0; first < host.shapes.size(); first += kLanes) {
      const Model::BoundPack& pack = host.shape_bounds_F[first / Pack::kSize];
      const std::size_t lane = first % Pack::kSize;
      const ShapeBound others{{Load3(pack.center.data(), lane), Load3(pack.half.data(), lane)},
                              Load(pack.inverse_half_sq, lane),
                              Load(pack.radius, lane),
                              Load(pack.ball_radius, lane)};
      for (unsigned near = Bits(MayBeNear(others, BoundOf(shape, core), interest)); near != 0;
           near &= near - 1) {
        MeasureShapes(host.shapes[first + std::countr_zero(near)], shape, core, X_HF, want, defer);
      }
    }
  }
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
