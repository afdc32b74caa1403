// SPDX-License-Identifier: MIT
#include "oracles/runtime/deferred.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/gjk_lanes.cc"
#include <hwy/foreach_target.h>  // Must come before the headers below.

#include <hwy/cache_control.h>

#include "oracles/runtime/support_inl.h"

// GJK without a branch, on another pair of shapes in each lane. A lane that ends takes the next
// job at once. One that stops making progress, as in a degenerate pose, goes to the careful gjk.cc.

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

/// One shape in each lane.
struct ShapeLanes {
  std::array<Pack, 3> half{};
  Pack is_cylinder{};
  Pack side{};  ///< Of a hull's table.
  std::array<const HullSupport::Table*, kLanes> tables{};
  unsigned hulls = 0;

  HWY_INLINE void Set(int lane, const Convex& shape) {
    for (int axis = 0; axis < 3; ++axis) half[axis][lane] = shape.half[axis];
    is_cylinder[lane] = shape.kind == Convex::Kind::kCylinder ? 1 : 0;
    hulls &= ~(1U << lane);
    if (shape.kind != Convex::Kind::kHull) return;
    hulls |= 1U << lane;
    tables[lane] = shape.hull.table();
    side[lane] = tables[lane]->side;
  }

  [[nodiscard]] HWY_INLINE Vec3 Farthest(const Vec3& direction, unsigned live) const {
    const Vec3 halves = Load3(half.data(), 0);
    const Vec3 primitive =
        Choose(Load(is_cylinder, 0) > Spread(0.0), FarthestOnRim(halves, direction),
               FarthestCorner(halves, direction));
    if ((hulls & live) == 0) return primitive;
    std::array<Pack, 3> directions;
    std::array<Pack, 3> points;
    Pack numbers;
    Store3(direction, directions.data(), 0);
    Store3(primitive, points.data(), 0);
    Store(CellOf(direction, Load(side, 0)), numbers, 0);
    // The lists are seldom in the cache, so all are prefetched before any is read.
    std::array<HullSupport::Cell, kLanes> cells;
    for (unsigned rest = hulls & live; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      cells[lane] = tables[lane]->cells[static_cast<int>(numbers[lane])];
      for (const Pack& pack : tables[lane]->packs[cells[lane].first_pack]) hwy::Prefetch(&pack);
    }
    for (unsigned rest = hulls & live; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      const Vec3 along{Spread(directions[0][lane]), Spread(directions[1][lane]),
                       Spread(directions[2][lane])};
      const std::array<double, 3> p = FarthestInCell(*tables[lane], cells[lane], along);
      for (int axis = 0; axis < 3; ++axis) points[axis][lane] = p[axis];
    }
    return Load3(points.data(), 0);
  }
};

/// The vertex, edge or face of a simplex that is nearest to the origin. It has the newest point,
/// and two of the others, which are the same for an edge.
struct NearestFeature {
  Vec3 nearest;
  Real distance_sq;
  Real first;  ///< Numbers of old points.
  Real second;
  Mask holds_origin;
};

/// `old` may repeat a point; a face or a tetrahedron that is all but flat is passed over.
HWY_INLINE NearestFeature Reduce(const Vec3& w, const std::array<Vec3, 3>& old) {
  // Of the product of the edges' squares. At these, a normal is right to 1e-10, a volume to 1e-7.
  constexpr double kFlatFace = 1e-12;
  constexpr double kFlatVolume = 1e-18;
  const Real zero = Spread(0.0);
  NearestFeature best{w, Dot(w, w), zero, zero, zero == zero};
  const auto offer = [&](Mask valid, const Vec3& point, int i, int j) HWY_ATTR {
    const Real distance_sq = Dot(point, point);
    const Mask better = hn::And(valid, distance_sq < best.distance_sq);
    best.nearest = Choose(better, point, best.nearest);
    best.distance_sq = hn::IfThenElse(better, distance_sq, best.distance_sq);
    best.first = hn::IfThenElse(better, Spread(i), best.first);
    best.second = hn::IfThenElse(better, Spread(j), best.second);
  };
  std::array<Vec3, 3> edges;
  std::array<Real, 3> lengths_sq;
  for (int i = 0; i < 3; ++i) {
    edges[i] = old[i] - w;
    lengths_sq[i] = Dot(edges[i], edges[i]);
    const Real share = hn::Neg(ClampedRatio(Dot(w, edges[i]), lengths_sq[i]));
    offer(share > zero, ScaleAdd(share, edges[i], w), i, i);
  }
  const Real volume = Dot(Cross(edges[0], edges[1]), edges[2]);
  const Real volume_sq = volume * volume;
  Real weights = zero;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const Vec3 normal = Cross(edges[i], edges[j]);
    const Real area_sq = Dot(normal, normal);
    const Vec3 turned = Cross(w, normal);
    const Real share_i = Dot(edges[j], turned);
    const Real share_j = hn::Neg(Dot(edges[i], turned));
    const Mask within = hn::And(hn::Min(share_i, share_j) > zero, share_i + share_j < area_sq);
    const Real height = Dot(w, normal);
    offer(hn::And(within, area_sq > Spread(kFlatFace) * lengths_sq[i] * lengths_sq[j]),
          Scale(height / hn::Max(area_sq, Spread(1e-300)), normal), i, j);
    const Real weight = hn::Neg(height * volume);
    best.holds_origin = hn::And(best.holds_origin, weight >= zero);
    weights += weight;
  }
  const Real flat = Spread(kFlatVolume) * lengths_sq[0] * lengths_sq[1] * lengths_sq[2];
  best.holds_origin = hn::And(best.holds_origin, hn::And(weights <= volume_sq, volume_sq > flat));
  return best;
}

class GjkLanes {
 public:
  explicit GjkLanes(DeferredQueue& queue) : queue_(queue) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) Refill(static_cast<int>(lane));
  }

  [[nodiscard]] bool IsBusy() const { return live_ != 0; }

  /// One iteration in every lane.
  HWY_INLINE void Step() {
    // Polytopes need about ten; a cylinder halves its error with each.
    constexpr double kMostSteps = 40;
    const Pose X_AB = LoadPose(X_AB_, 0);
    const Real steps = Load(steps_, 0);
    const Mask is_new = steps == Spread(0.0);
    const Vec3 up{Spread(0.0), Spread(0.0), Spread(1.0)};
    const Mask has_offset = Dot(X_AB.origin, X_AB.origin) > Spread(kConvergence * kConvergence);
    const Vec3 direction =
        Choose(is_new, Choose(has_offset, X_AB.origin, up), -Load3(nearest_.data(), 0));
    const Real length = Norm(direction);
    const Vec3 p_A = a_.Farthest(direction, live_);
    const Vec3 w = p_A - Place(X_AB, b_.Farthest(Unrotate(X_AB, -direction), live_));
    const Real lower = hn::Max(hn::IfThenElse(is_new, Spread(-kInfinity), Load(lower_, 0)),
                               hn::Neg(Dot(direction, w)) / length);

    Advance(simplex_on_a_, p_A, is_new);
    const NearestFeature feature = Reduce(w, Advance(simplex_, w, is_new));
    Store(feature.first, kept_[0], 0);
    Store(feature.second, kept_[1], 0);
    Store3(feature.nearest, nearest_.data(), 0);
    Store(lower, lower_, 0);
    Store(steps + Spread(1.0), steps_, 0);

    const Real before = hn::IfThenElse(is_new, Spread(kInfinity), length);
    const Real upper = hn::Min(hn::Sqrt(feature.distance_sq), before);
    const Mask is_flagged = hn::And(lower > Load(unranked_, 0), upper <= Load(flagged_, 0));
    const unsigned done = Bits(
        hn::Or(hn::Or(lower > Load(apart_, 0), is_flagged), upper - lower <= Spread(kConvergence)));
    const unsigned overlapping = Bits(hn::Or(feature.holds_origin, upper <= Spread(kConvergence)));
    const unsigned stuck = Bits(hn::Or(upper == before, steps >= Spread(kMostSteps)));
    done_ = done & live_;
    ranked_ = done_ & Bits(lower <= Load(apart_, 0));
    overlapping_ = overlapping & live_ & ~done;
    stuck_ = stuck & live_ & ~done & ~overlapping;
  }

  /// Hands in what the last step settled, and takes new jobs in its place.
  HWY_INLINE void Turn() {
    const auto for_each = [&](unsigned lanes, auto finish) HWY_ATTR {
      for (; lanes != 0; lanes &= lanes - 1) finish(std::countr_zero(lanes));
    };
    for_each(done_, [&](int lane) { queue_.FinishApart(*shapes_[lane], lower_[lane]); });
    for_each(overlapping_, [&](int lane) {
      queue_.FinishOverlapping(*shapes_[lane], lower_[lane], SimplexOf(lane));
    });
    for_each(stuck_, [&](int lane) { queue_.Solve(*shapes_[lane]); });
    unsigned ended = done_ | overlapping_ | stuck_;
    if (queue_.is_single() && (ranked_ | overlapping_ | stuck_) != 0) {
      for_each(live_ & ~ended, [&](int lane) HWY_ATTR {
        SetLimits(lane, queue_.JobFor(*shapes_[lane]));
        if (lower_[lane] > apart_[lane]) ended |= 1U << lane;
      });
    }
    for_each(ended, [&](int lane) HWY_ATTR { Refill(lane); });
  }

 private:
  /// Four points, the newest first.
  using SimplexLanes = std::array<Pack, 12>;

  /// Puts a new point before the three that the last step kept, and returns those.
  HWY_INLINE std::array<Vec3, 3> Advance(SimplexLanes& simplex, const Vec3& point, Mask is_new) {
    const auto kept = [&](const Pack& numbers) HWY_ATTR {
      const Real number = Load(numbers, 0);
      return Choose(number == Spread(0.0), Load3(&simplex[3], 0),
                    Choose(number == Spread(1.0), Load3(&simplex[6], 0), Load3(&simplex[9], 0)));
    };
    std::array old = {Load3(simplex.data(), 0), kept(kept_[0]), kept(kept_[1])};
    Store3(point, simplex.data(), 0);
    for (int i = 0; i < 3; ++i) {
      old[i] = Choose(is_new, point, old[i]);
      Store3(old[i], &simplex[3 * i + 3], 0);
    }
    return old;
  }

  [[nodiscard]] Simplex SimplexOf(int lane) const {
    Simplex simplex;
    for (; simplex.size < 4; ++simplex.size) {
      for (int axis = 0; axis < 3; ++axis) {
        simplex.points[simplex.size].w[axis] = simplex_[3 * simplex.size + axis][lane];
        simplex.points[simplex.size].p_A[axis] = simplex_on_a_[3 * simplex.size + axis][lane];
      }
    }
    return simplex;
  }

  void Refill(int lane) {
    DeferredQueue::Job job{};
    live_ &= ~(1U << lane);
    if (!queue_.Next(job)) return;
    live_ |= 1U << lane;
    shapes_[lane] = job.shapes;
    a_.Set(lane, *job.shapes->host);
    b_.Set(lane, *job.shapes->guest);
    for (std::size_t entry = 0; entry < X_AB_.size(); ++entry) {
      X_AB_[entry][lane] = job.shapes->X_AB[entry];
    }
    SetLimits(lane, job);
    steps_[lane] = 0;
  }

  HWY_INLINE void SetLimits(int lane, const DeferredQueue::Job& job) {
    apart_[lane] = job.apart;
    unranked_[lane] = job.unranked;
    flagged_[lane] = job.flagged;
  }

  ShapeLanes a_;
  ShapeLanes b_;
  std::array<Pack, 12> X_AB_{};
  Pack apart_{};
  Pack unranked_{};
  Pack flagged_{};
  Pack steps_{};
  Pack lower_{};
  SimplexLanes simplex_{};
  SimplexLanes simplex_on_a_{};
  std::array<Pack, 2> kept_{};
  std::array<Pack, 3> nearest_{};
  std::array<const Scan::Deferred*, kLanes> shapes_{};
  DeferredQueue& queue_;
  unsigned live_ = 0;
  unsigned done_ = 0;
  unsigned ranked_ = 0;  ///< Those that are done, and not for being too far apart.
  unsigned overlapping_ = 0;
  unsigned stuck_ = 0;
};

void SolveInLanes(DeferredQueue& queue) {
  if (kLanes == 1) return;
  for (GjkLanes lanes(queue); lanes.IsBusy();) {
    lanes.Step();
    lanes.Turn();
  }
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {

HWY_EXPORT(SolveInLanes);

void SolveInLanes(DeferredQueue& queue) { HWY_DYNAMIC_DISPATCH(SolveInLanes)(queue); }

}  // namespace nearmiss::runtime
#endif
