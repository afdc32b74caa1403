// SPDX-License-Identifier: MIT
// The broad phase for one configuration. Highway compiles it once for each target.

#if defined(NEARMISS_RUNTIME_SINGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_RUNTIME_SINGLE_INL_H
#undef NEARMISS_RUNTIME_SINGLE_INL_H
#else
#define NEARMISS_RUNTIME_SINGLE_INL_H
#endif

#include "oracles/runtime/lanes_inl.h"
#include "oracles/runtime/scan.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

/// With no other configurations to fill a vector, its lanes hold still bodies or pairs.
class NearPairFinder {
 public:
  NearPairFinder(const Model& model, const Block& block, Scan& scan)
      : model_(model), block_(block), scan_(scan) {}

  /// Calls `visit(pair)` for each checked pair that may be near enough to change an answer.
  template <class Visit>
  HWY_INLINE void ForEach(Visit visit) {
    PlaceBounds();
    for (const Model::Mover& mover : model_.movers) {
      double allowance = AllowanceOf(mover.widest_allowance);
      for (const int row : mover.still_rows) allowance += block_.rows[row][0];
      const double reach =
          Interest(mover.widest_margin, allowance) + model_.bodies[mover.body].bound_F.radius;
      VisitStill(mover, reach, model_.still_levels.size() - 1, 0, visit);
    }
    VisitMoving(visit);
  }

 private:
  HWY_INLINE void PlaceBounds() {
    for (std::size_t index = 0; index < model_.bodies.size(); ++index) {
      const Model::Body& body = model_.bodies[index];
      if (body.frame == 0) continue;
      const Segment axis = Place(LoadPose(block_.poses[body.frame], 0), Spread(body.bound_F));
      const Eigen::Vector3d center = FirstLane(axis.center);
      const Eigen::Vector3d half = FirstLane(axis.half);
      Model::BoundPack& pack = scan_.placed_bounds[index / Pack::kSize];
      const std::size_t lane = index % Pack::kSize;
      for (int k = 0; k < 3; ++k) {
        pack.center[k][lane] = center[k];
        pack.half[k][lane] = half[k];
      }
      const double share = AllowanceOf({0, body.widest_row});
      pack.radius[lane] = body.bound_F.radius + share;
      pack.ball_radius[lane] = body.bound_F.ball_radius + share;
    }
  }

  /// In every lane.
  [[nodiscard]] HWY_INLINE Segment AxisOf(std::size_t body) const {
    const Model::BoundPack& pack = scan_.placed_bounds[body / Pack::kSize];
    const auto spread = [lane = body % Pack::kSize](const std::array<Pack, 3>& v) HWY_ATTR {
      return Vec3{Spread(v[0][lane]), Spread(v[1][lane]), Spread(v[2][lane])};
    };
    return {spread(pack.center), spread(pack.half)};
  }

  [[nodiscard]] HWY_INLINE double AllowanceOf(const Mechanism::Allowance& allowance) const {
    return scan_.with_allowances ? block_.Allowance(allowance, 0) : 0;
  }

  /// A greater distance changes nothing.
  [[nodiscard]] HWY_INLINE double Interest(double margin, double allowance) const {
    const double alarm = margin + kRoundingBand;
    if (scan_.answers == nullptr) return alarm + allowance + scan_.still_open[0];
    return std::max(std::max(alarm, scan_.least[kWorstCase][0]) + allowance,
                    scan_.least[kNominal][0]);
  }

  template <class Visit>
  void VisitStill(const Model::Mover& mover, double reach, std::size_t level, std::size_t index,
                  Visit& visit) {
    const Segment axis = AxisOf(mover.body);
    const Model::BoundPack& pack = model_.still_levels[level][index];
    unsigned near = 0;
    for (std::size_t lane = 0; lane < Pack::kSize; lane += kLanes) {
      const Vec3 excess = Abs(Load3(pack.center.data(), lane) - axis.center) - Abs(axis.half) -
                          Load3(pack.half.data(), lane);
      const Real gap = hn::Max(excess.x, hn::Max(excess.y, excess.z));
      near |= Bits(gap <= Spread(reach) + Load(pack.radius, lane)) << lane;
    }
    for (; near != 0; near &= near - 1) {
      const std::size_t below = index * Pack::kSize + std::countr_zero(near);
      if (level > 0) {
        VisitStill(mover, reach, level - 1, below, visit);
      } else if (const int pair = mover.pairs[model_.still_leaves[below]]; pair != kNone) {
        visit(pair);
      }
    }
  }

  /// The lanes in which both the balls and the capsules are near.
  [[nodiscard]] HWY_INLINE unsigned NearLanes(const Model::PairPack& pairs) const {
    const Model::BoundPack& own = scan_.placed_bounds[pairs.body / Pack::kSize];
    const Model::BoundPack& others = scan_.placed_bounds[pairs.pack];
    const double interest = Interest(pairs.widest_margin, AllowanceOf({pairs.widest_constant}));
    const Real ball = Spread(interest + own.ball_radius[pairs.body % Pack::kSize]);
    const Real capsule = Spread(interest + own.radius[pairs.body % Pack::kSize]);
    const Segment axis = AxisOf(pairs.body);
    unsigned near = 0;
    for (std::size_t lane = 0; lane < Pack::kSize; lane += kLanes) {
      const Segment axes{Load3(others.center.data(), lane), Load3(others.half.data(), lane)};
      const Vec3 offset = axes.center - axis.center;
      const unsigned balls =
          Bits(Within(Dot(offset, offset), ball + Load(others.ball_radius, lane))) &
          pairs.lanes >> lane;
      // A branch costs more than one vector's capsules, but less than those of several.
      if (kLanes < Pack::kSize && balls == 0) continue;
      near |= (balls & Bits(Within(DistanceSq(axis, axes), capsule + Load(others.radius, lane))))
              << lane;
    }
    return near;
  }

  template <class Visit>
  HWY_INLINE void VisitMoving(Visit& visit) {
    // All are tested before any is looked at, so that no test waits for a branch.
    for (std::size_t i = 0; i < model_.pair_packs.size(); ++i) {
      scan_.near_pairs[i] = NearLanes(model_.pair_packs[i]);
    }
    for (std::size_t i = 0; i < model_.pair_packs.size(); ++i) {
      for (unsigned rest = scan_.near_pairs[i]; rest != 0; rest &= rest - 1) {
        visit(model_.pair_packs[i].pairs[std::countr_zero(rest)]);
      }
    }
  }

  const Model& model_;
  const Block& block_;
  Scan& scan_;
};

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
