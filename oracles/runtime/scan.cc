// SPDX-License-Identifier: MIT
#include "oracles/runtime/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/scan.cc"
#include <hwy/foreach_target.h>  // Must come before the headers below.

#include "oracles/runtime/narrow_inl.h"
#include "oracles/runtime/single_inl.h"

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
    if (block_.size == 1) {
      scan_.near[0] = 0;
      NearPairFinder(model_, block_, scan_).ForEach([&](int pair) HWY_ATTR {
        MeasureNear<true>(model_.tests[pair], Applied(model_.mechanism.allowances[pair]), 1);
      });
    } else {
      PlaceBounds();
      for (const Model::Mover& mover : model_.movers) ScanStillBodies(mover);
      for (const int pair : model_.moving_pairs) ScanMovingPair(model_.tests[pair]);
    }
    MeasureDeferred(model_, block_, scan_);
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

  /// Calls `visit(i, interest)` for each vector of the block: beyond `interest`, a distance with
  /// this margin and allowance changes nothing.
  template <class Visit>
  HWY_INLINE void ForEachInterest(double margin, const Mechanism::Allowance& allowance,
                                  Visit visit) const {
    const std::size_t size = block_.size;
    const Row& row_a = block_.rows[allowance.row_a];
    const Row& row_b = block_.rows[allowance.row_b];
    const Real constant = Spread(allowance.constant);
    const Real alarm = Spread(margin + kRoundingBand);
    if (scan_.answers == nullptr) {
      const Row& open = scan_.still_open;
      for (std::size_t i = 0; i < size; i += kLanes) {
        visit(i, alarm + constant + Load(row_a, i) + Load(row_b, i) + Load(open, i));
      }
      return;
    }
    const PerEnvelope<Row>& least = scan_.least;
    for (std::size_t i = 0; i < size; i += kLanes) {
      const Real extra = constant + Load(row_a, i) + Load(row_b, i);
      visit(i,
            hn::Max(hn::Max(alarm, Load(least[kWorstCase], i)) + extra, Load(least[kNominal], i)));
    }
  }

  /// Packs the configurations for which `is_near(i, interest)` holds, and returns their number.
  template <class IsNear>
  HWY_INLINE std::size_t PackNear(double margin, const Mechanism::Allowance& allowance,
                                  IsNear is_near) {
    // Highway 1.0 copies a table for each Compress, so bits are gathered and then unpacked.
    constexpr std::size_t kWordBits = 64;
    std::array<std::uint64_t, kBlockSize / kWordBits> words{};
    std::uint64_t word = 0;
    ForEachInterest(margin, allowance, [&](std::size_t i, Real interest) HWY_ATTR {
      word = (i % kWordBits == 0 ? 0 : word) | std::uint64_t{Bits(is_near(i, interest))}
                                                   << i % kWordBits;
      words[i / kWordBits] = word;
    });
    std::size_t count = 0;
    for (std::size_t first = 0; first < block_.size; first += kWordBits) {
      std::uint64_t rest = words[first / kWordBits];
      if (block_.size - first < kWordBits) rest &= (std::uint64_t{1} << (block_.size - first)) - 1;
      for (; rest != 0; rest &= rest - 1)
        scan_.near[count++] = static_cast<std::int64_t>(first) + std::countr_zero(rest);
    }
    return count;
  }

  /// Reads the packed configurations from `first` on out of any row.
  template <bool kIsSingle = false>
  [[nodiscard]] HWY_INLINE auto Reader(std::size_t first) const {
    const Indices lanes = hn::Load(IndexTag(), &scan_.near[first]);
    return [lanes](const Row& row) HWY_ATTR {
      return kIsSingle ? Spread(row[0]) : hn::GatherIndex(Tag(), row.data(), lanes);
    };
  }

  /// Keeps those of the packed configurations in which the bodies' capsules are near too.
  std::size_t KeepNearCapsules(const Model::Test& test, const Mechanism::Allowance& allowance,
                               std::size_t count) {
    const Real radii =
        Spread(model_.bodies[test.host].bound_F.radius + model_.bodies[test.guest].bound_F.radius);
    std::size_t kept = 0;
    for (std::size_t first = 0; first < count; first += kLanes) {
      const auto read = Reader(first);
      const auto core = [&](int body) HWY_ATTR {
        const std::array<Row, 6>& rows = scan_.bounds[body];
        return Segment{{read(rows[0]), read(rows[1]), read(rows[2])},
                       {read(rows[3]), read(rows[4]), read(rows[5])}};
      };
      const Want want = WantOf(test.margin, allowance, read);
      const Mask near = Within(DistanceSq(core(test.host), core(test.guest)),
                               hn::Max(want.worst_margin, want.measure_below) + radii);
      for (unsigned rest = Bits(hn::And(near, hn::FirstN(Tag(), count - first))); rest != 0;
           rest &= rest - 1) {
        scan_.near[kept++] = scan_.near[first + std::countr_zero(rest)];
      }
    }
    return kept;
  }

  /// Leaves two shapes to GJK, in the given lanes of the packed configurations from `first` on.
  HWY_NOINLINE void Defer(int pair, const Convex& host, const Convex& guest, const Pose& X_HF,
                          std::size_t first, const Real& lower, unsigned lanes) {
    if (scan_.deferred.size() + kLanes > Scan::kMostDeferred)
      MeasureDeferred(model_, block_, scan_);
    const Pose X_AB = Unplace(Spread(host.X_FG), Place(X_HF, Spread(guest.X_FG)));
    std::array<Pack, 13> rows;
    Store3(X_AB.x, rows.data(), 0);
    Store3(X_AB.y, &rows[3], 0);
    Store3(X_AB.z, &rows[6], 0);
    Store3(X_AB.origin, &rows[9], 0);
    Store(lower, rows[12], 0);
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      Scan::Deferred& item = scan_.deferred.emplace_back(Scan::Deferred{
          rows[12][lane], static_cast<int>(scan_.near[first + lane]), pair, &host, &guest, {}});
      for (std::size_t entry = 0; entry < item.X_AB.size(); ++entry)
        item.X_AB[entry] = rows[entry][lane];
    }
  }

  template <bool kIsSingle = false>
  void MeasureNear(const Model::Test& test, const Mechanism::Allowance& allowance,
                   std::size_t count) {
    const Model::Body& host = model_.bodies[test.host];
    const Model::Body& guest = model_.bodies[test.guest];
    for (std::size_t first = 0; first < count; first += kLanes) {
      const auto read = Reader<kIsSingle>(first);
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
      if (host.frame != 0) X_HF = Unplace(read_pose(host.frame), X_HF);
      Want want = WantOf(test.margin, allowance, read);
      const Mask real = hn::FirstN(Tag(), count - first);
      for (Real* limit : {&want.nominal_margin, &want.worst_margin, &want.measure_below}) {
        *limit = hn::IfThenElse(real, *limit, Spread(-kInfinity));
      }
      const auto defer = [&](const Convex& a, const Convex& b, Real lower, unsigned lanes)
                             HWY_ATTR { Defer(test.pair, a, b, X_HF, first, lower, lanes); };
      if (kIsSingle && host.shapes.size() > host.sphere_count + 1) {
        MeasureBodiesOnce(host, guest, X_HF, want, defer);
      } else {
        MeasureBodies(host, guest, X_HF, want, defer);
      }
      std::array<double, kLanes> distances;
      hn::StoreU(want.distance, Tag(), distances.data());
      for (unsigned rest = Bits(want.distance <= hn::Max(want.worst_margin, want.measure_below));
           rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        scan_.Record(test, block_.Allowance(allowance, scan_.near[first + lane]),
                     scan_.near[first + lane], distances[lane]);
      }
    }
  }

  HWY_INLINE void ScanMovingPair(const Model::Test& test) {
    const Model::Body& host = model_.bodies[test.host];
    const Model::Body& guest = model_.bodies[test.guest];
    const Mechanism::Allowance allowance = Applied(model_.mechanism.allowances[test.pair]);
    const Real balls = Spread(host.bound_F.ball_radius + guest.bound_F.ball_radius);
    const Row* const a = scan_.bounds[test.host].data();
    const Row* const b = scan_.bounds[test.guest].data();
    std::size_t count =
        PackNear(test.margin, allowance, [=](std::size_t i, Real interest) HWY_ATTR {
          const Vec3 offset = Load3(a, i) - Load3(b, i);
          return Within(Dot(offset, offset), interest + balls);
        });
    if (count > 0 && (host.is_slender || guest.is_slender))
      count = KeepNearCapsules(test, allowance, count);
    if (count > 0) MeasureNear(test, allowance, count);
  }

  /// Tests a moving body's capsule against a node's box.
  [[nodiscard]] HWY_INLINE auto BoxTest(const Model::StillNode& node, int body) const {
    const Row* const rows = scan_.bounds[body].data();
    const Vec3 center = Spread(node.center_W);
    const Vec3 half =
        Spread(Eigen::Vector3d(node.half.array() + model_.bodies[body].bound_F.radius));
    return [rows, center, half](std::size_t i, Real interest) HWY_ATTR {
      const Vec3 excess = Abs(Load3(rows, i) - center) - Abs(Load3(rows + 3, i)) - half;
      return hn::Max(excess.x, hn::Max(excess.y, excess.z)) <= interest;
    };
  }

  void ScanStillBodies(const Model::Mover& mover) {
    ForEachInterest(
        mover.widest_margin, Applied(mover.widest_allowance),
        [&](std::size_t i, Real interest) HWY_ATTR {
          for (const int row : mover.still_rows) interest += Load(block_.rows[row], i);
          Store(hn::IfThenElse(hn::FirstN(Tag(), block_.size - i), interest, Spread(-kInfinity)),
                scan_.widest, i);
        });
    const auto any_near = [&](const Model::StillNode& node) HWY_ATTR {
      const auto is_near = BoxTest(node, mover.body);
      for (std::size_t i = 0; i < block_.size; i += kLanes) {
        if (Any(is_near(i, Load(scan_.widest, i)))) return true;
      }
      return false;
    };
    for (std::size_t index = 0; index < model_.still_tree.size();) {
      const Model::StillNode& node = model_.still_tree[index];
      if (const int pair = mover.pairs[index]; pair != kNone) {
        const Model::Test& test = model_.tests[pair];
        const Mechanism::Allowance allowance = Applied(model_.mechanism.allowances[pair]);
        const std::size_t count = PackNear(test.margin, allowance, BoxTest(node, mover.body));
        if (count > 0) MeasureNear(test, allowance, count);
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
