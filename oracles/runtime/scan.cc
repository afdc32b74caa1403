// SPDX-License-Identifier: MIT
#include "oracles/runtime/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/scan.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include "oracles/runtime/narrow_inl.h"

// Each pair is near in only a few configurations of a block. So a cheap bound runs on all of them,
// the near ones are packed together, and the shapes are tested on full vectors.

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE {

using IndexTag = hn::RebindToSigned<Tag>;
using Indices = hn::Vec<IndexTag>;

class Scanner {
 public:
  Scanner(const Model& model, const Block& block, Scan& scan)
      : model_(model), block_(block), scan_(scan) {}

  void Run() {
    PlaceBounds();
    for (const Model::Mover& mover : model_.movers) ScanStillBodies(mover);
    for (const int pair : model_.moving_pairs) ScanMovingPair(model_.tests[pair]);
  }

 private:
  void PlaceBounds() {
    for (std::size_t index = 0; index < model_.bodies.size(); ++index) {
      const Model::Body& body = model_.bodies[index];
      if (body.frame == 0) continue;
      const Segment core_F = Spread(body.bound_F);
      for (std::size_t i = 0; i < block_.size; i += kLanes) {
        const Segment core = Place(LoadPose(block_.poses[body.frame], i), core_F);
        Store3(core.center, scan_.bounds[index].data(), i);
        Store3(core.half, &scan_.bounds[index][3], i);
      }
    }
  }

  [[nodiscard]] HWY_INLINE Segment Core(int body, std::size_t i) const {
    return {Load3(scan_.bounds[body].data(), i), Load3(&scan_.bounds[body][3], i)};
  }

  [[nodiscard]] Mechanism::Allowance Applied(const Mechanism::Allowance& allowance) const {
    return scan_.with_allowances ? allowance : Mechanism::Allowance{};
  }

  /// `read(row)` takes the lanes' values from a row.
  template <class Read>
  [[nodiscard]] HWY_INLINE Want WantOf(double margin, const Mechanism::Allowance& allowance,
                                       Read read) const {
    Real extra = Spread(allowance.constant);
    if (allowance.row_a != 0) extra += read(block_.rows[allowance.row_a]);
    if (allowance.row_b != 0) extra += read(block_.rows[allowance.row_b]);
    Want want{Spread(margin + kRoundingBand), extra, Spread(-kInfinity), Spread(kInfinity)};
    if (scan_.answers == nullptr) {
      want.nominal_margin += extra + read(scan_.still_open);
      want.worst_margin = want.nominal_margin;
    } else {
      want.worst_margin += want.nominal_margin;
      want.measure_below =
          hn::Max(read(scan_.least[kNominal]), read(scan_.least[kWorstCase]) + extra);
    }
    return want;
  }

  [[nodiscard]] HWY_INLINE Real InterestAt(double margin, const Mechanism::Allowance& allowance,
                                           std::size_t i) const {
    const Want want =
        WantOf(margin, allowance, [i](const Row& row) HWY_ATTR { return Load(row, i); });
    return hn::Max(want.worst_margin, want.measure_below);
  }

  /// Packs the configurations for which `is_near(i, interest)` holds, and tests their shapes.
  template <class IsNear>
  HWY_INLINE void ScanPair(const Model::Test& test, IsNear is_near) {
    const Mechanism::Allowance allowance = Applied(model_.mechanism.allowances[test.pair]);
    std::size_t count = 0;
    for (std::size_t i = 0; i < block_.size; i += kLanes) {
      const Mask near = hn::And(is_near(i, InterestAt(test.margin, allowance, i)),
                                hn::FirstN(Tag(), block_.size - i));
      const auto chosen = hn::RebindMask(IndexTag(), near);
      hn::StoreU(hn::Compress(hn::Iota(IndexTag(), i), chosen), IndexTag(), &scan_.near[count]);
      count += hn::CountTrue(Tag(), near);
    }
    if (count > 0) MeasureNear(test, allowance, count);
  }

  void MeasureNear(const Model::Test& test, const Mechanism::Allowance& allowance,
                   std::size_t count) {
    const Model::Body& host = model_.bodies[test.host];
    const Model::Body& guest = model_.bodies[test.guest];
    std::fill_n(&scan_.near[count], kLanes, 0);
    for (std::size_t first = 0; first < count; first += kLanes) {
      const Indices lanes = hn::Load(IndexTag(), &scan_.near[first]);
      const auto read = [&](const Row& row) HWY_ATTR {
        return block_.size == 1 ? Spread(row[0]) : hn::GatherIndex(Tag(), row.data(), lanes);
      };
      const auto read_pose = [&](int frame) HWY_ATTR {
        const auto column = [&](const Row* rows) HWY_ATTR {
          return Vec3{read(rows[0]), read(rows[1]), read(rows[2])};
        };
        const Row* rows = block_.poses[frame].data();
        const Vec3 x = column(rows);
        const Vec3 y = column(rows + 3);
        return Pose{x, y, Cross(x, y), column(rows + 9)};
      };
      Pose X_HF = read_pose(guest.frame);
      if (host.frame != 0) {
        const Pose X_WH = read_pose(host.frame);
        X_HF = {Unrotate(X_WH, X_HF.x), Unrotate(X_WH, X_HF.y), Unrotate(X_WH, X_HF.z),
                Unplace(X_WH, X_HF.origin)};
      }
      Want want = WantOf(test.margin, allowance, read);
      const Mask real = hn::FirstN(Tag(), count - first);
      for (Real* limit : {&want.nominal_margin, &want.worst_margin, &want.measure_below}) {
        *limit = hn::IfThenElse(real, *limit, Spread(-kInfinity));
      }
      MeasureBodies(host, guest, X_HF, want);

      std::array<double, kLanes> distances;
      hn::StoreU(want.distance, Tag(), distances.data());
      for (unsigned rest = Bits(want.distance <= hn::Max(want.worst_margin, want.measure_below));
           rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        Record(test, allowance, scan_.near[first + lane], distances[lane]);
      }
    }
  }

  HWY_INLINE void Record(const Model::Test& test, const Mechanism::Allowance& allowance,
                         std::size_t i, double distance) {
    if (scan_.answers == nullptr) {
      scan_.still_open[i] = -kInfinity;
      return;
    }
    const PerEnvelope<double> distances = {distance, distance - block_.Allowance(allowance, i)};
    for (const Envelope envelope : kEnvelopes) {
      if (distances[envelope] <= test.margin + kRoundingBand) {
        scan_.answers->Flag(scan_.first + i, envelope, test.pair);
      }
      double& least = scan_.least[envelope][i];
      int& pair = scan_.least_pair[envelope][i];
      if (distances[envelope] < least || (distances[envelope] == least && test.pair < pair)) {
        least = distances[envelope];
        pair = test.pair;
      }
    }
  }

  void ScanMovingPair(const Model::Test& test) {
    const Model::Body& host = model_.bodies[test.host];
    const Model::Body& guest = model_.bodies[test.guest];
    const Real balls = Spread(host.bound_F.ball_radius + guest.bound_F.ball_radius);
    const Real capsules = Spread(host.bound_F.radius + guest.bound_F.radius);
    const bool capsules_pay = host.is_slender || guest.is_slender;
    ScanPair(test, [&](std::size_t i, Real interest) HWY_ATTR {
      const Segment a = Core(test.host, i);
      const Segment b = Core(test.guest, i);
      const Vec3 offset = a.center - b.center;
      const Mask near = Within(Dot(offset, offset), interest + balls);
      if (!capsules_pay || !Any(near)) return near;
      return hn::And(near, Within(DistanceSq(a, b), interest + capsules));
    });
  }

  [[nodiscard]] HWY_INLINE Mask NearBox(const Model::StillNode& node, int body, std::size_t i,
                                        Real interest) const {
    const Segment core = Core(body, i);
    const Vec3 excess =
        Abs(core.center - Spread(node.center_W)) - Abs(core.half) - Spread(node.half);
    const Real widest = hn::Max(excess.x, hn::Max(excess.y, excess.z));
    return widest <= interest + Spread(model_.bodies[body].bound_F.radius);
  }

  void ScanStillBodies(const Model::Mover& mover) {
    for (std::size_t i = 0; i < block_.size; i += kLanes) {
      Real interest = InterestAt(mover.widest_margin, Applied(mover.widest_allowance), i);
      for (const int row : mover.still_rows) interest += Load(block_.rows[row], i);
      Store(interest, scan_.widest, i);
    }
    const auto any_near = [&](const Model::StillNode& node) HWY_ATTR {
      for (std::size_t i = 0; i < block_.size; i += kLanes) {
        const Mask near = NearBox(node, mover.body, i, Load(scan_.widest, i));
        if (Any(hn::And(near, hn::FirstN(Tag(), block_.size - i)))) return true;
      }
      return false;
    };
    for (std::size_t index = 0; index < model_.still_tree.size();) {
      const Model::StillNode& node = model_.still_tree[index];
      if (const int pair = mover.pairs[index]; pair != kNone) {
        ScanPair(model_.tests[pair], [&](std::size_t i, Real interest) HWY_ATTR {
          return NearBox(node, mover.body, i, interest);
        });
      }
      index = node.body == kNone && any_near(node) ? index + 1 : node.next;
    }
  }

  const Model& model_;
  const Block& block_;
  Scan& scan_;
};

void ScanBlock(const Model& model, const Block& block, Scan& scan) {
  Scanner(model, block, scan).Run();
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {

HWY_EXPORT(ScanBlock);

void ScanBlock(const Model& model, const Block& block, Scan& scan) {
  HWY_DYNAMIC_DISPATCH(ScanBlock)(model, block, scan);
}

}  // namespace nearmiss::runtime
#endif
