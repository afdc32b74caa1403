// SPDX-License-Identifier: MIT
// The vector code of sphere_screen.h. Its lanes are configurations.

#include <bit>
#include <numbers>

#include "oracles/runtime/sphere_screen.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/runtime/sphere_screen_lanes.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearmiss::runtime::HWY_NAMESPACE::single_precision {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Real = hn::Vec<Tag>;
using Vec3 = std::array<Real, 3>;
using Pose = std::array<Vec3, 4>;  ///< The axes, and the origin.
using FloatRow = ScreenedBlock::FloatRow;
using PoseRows = ScreenedBlock::PoseRows;
using Set = ScreenedBlock::Set;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());
constexpr std::size_t kWordBits = Set::kWordBits;

HWY_INLINE Real Spread(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Vec3 Spread(const SphereScreen::Point& p) {
  return {Spread(p[0]), Spread(p[1]), Spread(p[2])};
}
HWY_INLINE Vec3 Load3(const FloatRow* rows, std::size_t i) {
  return {hn::Load(Tag(), &rows[0][i]), hn::Load(Tag(), &rows[1][i]), hn::Load(Tag(), &rows[2][i])};
}
HWY_INLINE void Store3(const Vec3& v, FloatRow* rows, std::size_t i) {
  for (int k = 0; k < 3; ++k) hn::Store(v[k], Tag(), &rows[k][i]);
}
HWY_INLINE Pose LoadPose(const PoseRows& rows, std::size_t i) {
  return {Load3(rows.data(), i), Load3(&rows[3], i), Load3(&rows[6], i), Load3(&rows[9], i)};
}
HWY_INLINE Vec3 Minus(const Vec3& a, const Vec3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
HWY_INLINE Vec3 Scale(Real s, const Vec3& v) { return {s * v[0], s * v[1], s * v[2]}; }
HWY_INLINE Vec3 ScaleAdd(Real s, const Vec3& v, const Vec3& w) {
  return {hn::MulAdd(s, v[0], w[0]), hn::MulAdd(s, v[1], w[1]), hn::MulAdd(s, v[2], w[2])};
}
HWY_INLINE Real Dot(const Vec3& a, const Vec3& b) {
  return hn::MulAdd(a[0], b[0], hn::MulAdd(a[1], b[1], a[2] * b[2]));
}
HWY_INLINE Vec3 Rotate(const Pose& X, const Vec3& v) {
  return ScaleAdd(v[0], X[0], ScaleAdd(v[1], X[1], Scale(v[2], X[2])));
}
HWY_INLINE Vec3 Place(const Pose& X, const Vec3& p) {
  return ScaleAdd(p[0], X[0], ScaleAdd(p[1], X[1], ScaleAdd(p[2], X[2], X[3])));
}
HWY_INLINE Vec3 Unrotate(const Pose& X, const Vec3& v) {
  return {Dot(X[0], v), Dot(X[1], v), Dot(X[2], v)};
}

/// The squared distance between two points, less `reach_sq`.
HWY_INLINE Real Excess(const Vec3& a, const Vec3& b, float reach_sq) {
  const Vec3 v = Minus(a, b);
  return hn::MulAdd(v[0], v[0], hn::MulAdd(v[1], v[1], hn::MulSub(v[2], v[2], Spread(reach_sq))));
}

/// The target's sum, but for |p|².
HWY_INLINE Real At(const SphereScreen::Target& target, const Vec3& p) {
  const Vec3 slope = Spread(target.slope);
  return hn::MulAdd(
      slope[0], p[0],
      hn::MulAdd(slope[1], p[1], hn::MulAdd(slope[2], p[2], Spread(target.constant))));
}

template <class AnyTag>
HWY_INLINE std::uint64_t Bits(AnyTag tag, hn::Mask<AnyTag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return hn::MaxLanes(tag) > 8 ? bytes[0] | bytes[1] << 8U : bytes[0];
}

/// The Taylor series in `turns` of the sine of half the angle, from power 1, or else of its cosine,
/// from power 0, without that first power.
template <int kPower>
HWY_INLINE Real HalfAngleSeries(Real turns_sq) {
  constexpr int kLastPower = 12;
  constexpr auto kTerm = static_cast<float>([] {
    double term = kPower % 4 < 2 ? 1 : -1;
    for (int k = 1; k <= kPower; ++k) term *= std::numbers::pi / k;
    return term;
  }());
  if constexpr (kPower + 2 > kLastPower) {
    return Spread(kTerm);
  } else {
    return hn::MulAdd(HalfAngleSeries<kPower + 2>(turns_sq), turns_sq, Spread(kTerm));
  }
}

class Screener {
 public:
  Screener(const SphereScreen& screen, std::size_t size, ScreenedBlock& block)
      : screen_(screen), size_(size), block_(block) {}

  void Run(Configurations q) {
    block_.alarms = block_.doubts = {};
    for (std::size_t frame = 1; frame < screen_.frames.size(); ++frame) {
      ReduceValues(screen_.frames[frame], q);
      PlaceFrame(screen_.frames[frame], block_.poses[frame]);
    }
    for (std::size_t group = 0; group < screen_.groups.size(); ++group) {
      const auto& [frame, center_F] = screen_.groups[group];
      const Vec3 center = Spread(center_F);
      const PoseRows& poses = block_.poses[frame];
      FloatRow* const rows = block_.centers[group].data();
      for (std::size_t i = 0, size = size_; i < size; i += kLanes)
        Store3(Place(LoadPose(poses, i), center), rows, i);
    }
    for (const SphereScreen::Test& test : screen_.tests) RunTest(test);
  }

 private:
  /// Whole turns are taken off in double precision, so a large angle rounds as a small one does.
  void ReduceValues(const SphereScreen::Frame& frame, Configurations q) {
    const double* const from = &q.values[frame.joint];
    Row& values = block_.values;
    for (std::size_t i = 0, size = size_; i < size; ++i) values[i] = from[i * q.joints];
    const hn::CappedTag<double, 8> tag;
    const hn::Rebind<float, decltype(tag)> float_tag;
    const auto multiplier = hn::Set(tag, frame.multiplier);
    const auto offset = hn::Set(tag, frame.offset);
    const auto largest = hn::Set(tag, frame.largest);
    const auto is_angle = hn::Set(tag, frame.slides ? 0 : 1);
    FloatRow& reduced = block_.reduced;
    for (std::size_t i = 0, size = size_; i < size; i += hn::Lanes(tag)) {
      const auto value = hn::MulAdd(hn::Load(tag, &values[i]), multiplier, offset);
      const auto is_covered = hn::Abs(value) <= largest;
      if (HWY_UNLIKELY(!hn::AllTrue(tag, is_covered)))
        block_.doubts.Add(i, Bits(tag, hn::AndNot(is_covered, hn::FirstN(tag, size - i))));
      hn::Store(hn::DemoteTo(float_tag, hn::NegMulAdd(is_angle, hn::Round(value), value)),
                float_tag, &reduced[i]);
    }
  }

  void PlaceFrame(const SphereScreen::Frame& frame, PoseRows& rows) const {
    const Pose X_PF = {Spread(frame.X_PF[0]), Spread(frame.X_PF[1]), Spread(frame.X_PF[2]),
                       Spread(frame.X_PF[3])};
    const PoseRows& parent = block_.poses[frame.parent];
    const FloatRow& reduced = block_.reduced;
    const bool slides = frame.slides;
    for (std::size_t i = 0, size = size_; i < size; i += kLanes) {
      const Real value = hn::Load(Tag(), &reduced[i]);
      const Real turns = slides ? Spread(0) : value;
      const Real half_sine = turns * HalfAngleSeries<1>(turns * turns);
      const Real sine = (half_sine + half_sine) * HalfAngleSeries<0>(turns * turns);
      const Real cosine = hn::NegMulAdd(half_sine + half_sine, half_sine, Spread(1));
      const Pose X_WP = LoadPose(parent, i);
      const Vec3 z = Rotate(X_WP, X_PF[2]);
      const Vec3 origin = Place(X_WP, X_PF[3]);
      Store3(z, &rows[6], i);
      Store3(slides ? ScaleAdd(value, z, origin) : origin, &rows[9], i);
      const Vec3 x = Rotate(X_WP, X_PF[0]);
      const Vec3 y = Rotate(X_WP, X_PF[1]);
      Store3(ScaleAdd(cosine, x, Scale(sine, y)), rows.data(), i);
      Store3(ScaleAdd(cosine, y, Scale(hn::Neg(sine), x)), &rows[3], i);
    }
  }

  /// The configurations without an alarm so far in which the two groups' balls are near.
  [[nodiscard]] HWY_INLINE Set NearBalls(const SphereScreen::Test& test) const {
    const FloatRow* const a = block_.centers[test.host].data();
    const FloatRow* const b = block_.centers[test.guest].data();
    const float reach_sq = test.reach_sq;
    Set near;
    for (std::size_t first = 0; first < size_; first += kWordBits) {
      std::uint64_t word = 0;
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kWordBits; i += kLanes) {
        word |= Bits(Tag(), Excess(Load3(a, first + i), Load3(b, first + i), reach_sq) <= Spread(0))
                << i;
      }
      if (size_ - first < kWordBits) word &= (std::uint64_t{1} << (size_ - first)) - 1;
      near.Add(first, word & ~block_.alarms.words[first / kWordBits]);
    }
    return near;
  }

  void RunTest(const SphereScreen::Test& test) {
    const Set near = NearBalls(test);
    std::size_t count = 0;
    for (const std::uint64_t word : near.words) count += std::popcount(word);
    if (count == 0) return;
    const int host_frame = screen_.groups[test.host].frame;
    const PoseRows* host = &block_.poses[host_frame];
    const PoseRows* guest = &block_.poses[screen_.groups[test.guest].frame];
    // Packing costs about as much as testing, so it pays only if it leaves most out.
    const bool packs = 3 * count < size_;
    if (packs) {
      std::uint16_t* next = block_.near.data();
      near.ForEach([&](std::size_t i) { *next++ = i; });
      guest = Pack(*guest, count, block_.packed[0]);
      if (host_frame != 0) host = Pack(*host, count, block_.packed[1]);
    } else {
      count = size_;
    }
    for (std::size_t i = 0; i < count; i += kLanes) {
      Pose X_HG = LoadPose(*guest, i);
      if (host_frame != 0) {
        const Pose X_WH = LoadPose(*host, i);
        X_HG = {Unrotate(X_WH, X_HG[0]), Unrotate(X_WH, X_HG[1]), Unrotate(X_WH, X_HG[2]),
                Unrotate(X_WH, Minus(X_HG[3], X_WH[3]))};
      }
      const Real excess = LeastExcess(test, X_HG);
      const auto is_real = hn::FirstN(Tag(), count - i);
      const std::uint64_t sure = Bits(Tag(), excess < Spread(-test.doubt_sq));
      for (std::uint64_t rest = Bits(Tag(), hn::And(is_real, excess <= Spread(test.doubt_sq)));
           rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        const std::size_t index = packs ? block_.near[i + lane] : i + lane;
        ((sure >> lane & 1U) != 0 ? block_.alarms : block_.doubts).Add(index, 1);
      }
    }
  }

  /// Gathers are slower than this on many processors.
  const PoseRows* Pack(const PoseRows& from, std::size_t count, PoseRows& to) const {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t index = block_.near[i];
      HWY_UNROLL(12)
      for (std::size_t row = 0; row < std::tuple_size_v<PoseRows>; ++row)
        to[row][i] = from[row][index];
    }
    return &to;
  }

  [[nodiscard]] HWY_INLINE Real LeastExcess(const SphereScreen::Test& test, Pose X_HG) const {
    X_HG[3] = Minus(X_HG[3], Spread(screen_.groups[test.host].center_F));
    Real least = hn::Inf(Tag());
    for (const SphereScreen::Probe& probe : test.probes) {
      const Vec3 p = Place(X_HG, Spread(probe.center_G));
      const Real p_sq = Dot(p, p);
      if (hn::AllFalse(Tag(), p_sq <= Spread(probe.reach_sq))) continue;
      // In twos, since each minimum waits for the one before.
      Real nearest = hn::Inf(Tag());
      for (std::size_t i = 0; i < probe.targets.size(); i += 2)
        nearest = hn::Min(nearest, hn::Min(At(probe.targets[i], p), At(probe.targets[i + 1], p)));
      least = hn::Min(least, nearest + p_sq);
    }
    return least;
  }

  const SphereScreen& screen_;
  std::size_t size_;
  ScreenedBlock& block_;
};

}  // namespace nearmiss::runtime::HWY_NAMESPACE::single_precision

namespace nearmiss::runtime::HWY_NAMESPACE {

void ScreenBlock(const SphereScreen& screen, Configurations q, ScreenedBlock& block) {
  single_precision::Screener(screen, q.size(), block).Run(q);
}

}  // namespace nearmiss::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::runtime {

HWY_EXPORT(ScreenBlock);

void ScreenBlock(const SphereScreen& screen, Configurations q, ScreenedBlock& block) {
  HWY_DYNAMIC_DISPATCH(ScreenBlock)(screen, q, block);
}

}  // namespace nearmiss::runtime
#endif
