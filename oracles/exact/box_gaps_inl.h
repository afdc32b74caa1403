// Lower bounds between boxes, in single precision. Highway compiles it once for each target.

#if defined(NEARMISS_EXACT_BOX_GAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_EXACT_BOX_GAPS_INL_H
#undef NEARMISS_EXACT_BOX_GAPS_INL_H
#else
#define NEARMISS_EXACT_BOX_GAPS_INL_H
#endif

#include "oracles/exact/lanes_inl.h"
#include "oracles/exact/traversal.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

/// One box, in the other tree's frame, in every lane.
struct Probe {
  Floats3 center;
  std::array<Floats3, 3> axes;
  Floats3 half;
};

HWY_INLINE Probe MakeProbe(const BoxNode& node, int lane, const TreePair::Map& map) {
  const FloatTag tag;
  const auto spread = [&](const std::array<BoxNode::Lanes, 3>& v) HWY_ATTR {
    return Floats3{hn::Set(tag, v[0][lane]), hn::Set(tag, v[1][lane]), hn::Set(tag, v[2][lane])};
  };
  Probe probe;
  probe.half = spread(node.half);
  for (int k = 0; k < 3; ++k) {
    const Floats3 row = {hn::Set(tag, map[k][0]), hn::Set(tag, map[k][1]), hn::Set(tag, map[k][2])};
    probe.center[k] = hn::Add(Dot(row, spread(node.center)), hn::Set(tag, map[k][3]));
    for (int i = 0; i < 3; ++i) probe.axes[i][k] = Dot(row, spread(node.axes[i]));
  }
  return probe;
}

/// Lower bounds on the distance from the probe to each box of the node; 0 where none is found.
/// `priority` ranks the boxes by how promising they are. Returns the lanes within `limit`, as bits.
HWY_INLINE unsigned Gaps(const Probe& a, const BoxNode& node, float limit, BoxNode::Lanes& gaps,
                         BoxNode::Lanes& priority) {
  const FloatTag tag;
  const Floats zero = hn::Zero(tag);
  unsigned near = 0;
  for (std::size_t first = 0; first < BoxNode::kWidth; first += hn::Lanes(tag)) {
    const auto load = [&](const std::array<BoxNode::Lanes, 3>& v) HWY_ATTR {
      return Floats3{hn::Load(tag, &v[0][first]), hn::Load(tag, &v[1][first]),
                     hn::Load(tag, &v[2][first])};
    };
    const Floats3 half_b = load(node.half);
    Floats3 offset = load(node.center);
    for (int k = 0; k < 3; ++k) offset[k] = hn::Sub(offset[k], a.center[k]);

    // The gaps along one box's three axes add up as the sides of a right angle do.
    Floats3 offset_a;
    Floats3 reach_a;
    Floats3 reach_b;
    Floats3 long_b_in_a;
    std::array<Floats3, 3> cosines;  // [axis of b][axis of a], without sign.
    Floats apart_b_sq = zero;
    for (int j = 0; j < 3; ++j) {
      const Floats3 axis_b = load(node.axes[j]);
      for (int i = 0; i < 3; ++i) {
        const Floats cosine = Dot(a.axes[i], axis_b);
        if (j == 0) long_b_in_a[i] = cosine;
        cosines[j][i] = hn::Abs(cosine);
      }
      reach_b[j] = hn::Abs(Dot(axis_b, offset));
      const Floats gap =
          hn::Max(zero, hn::Sub(hn::Sub(reach_b[j], half_b[j]), Dot(cosines[j], a.half)));
      apart_b_sq = hn::MulAdd(gap, gap, apart_b_sq);
    }
    Floats apart_a_sq = zero;
    for (int i = 0; i < 3; ++i) {
      offset_a[i] = Dot(a.axes[i], offset);
      reach_a[i] = hn::Abs(offset_a[i]);
      const Floats shadow_b = Dot<Floats>({cosines[0][i], cosines[1][i], cosines[2][i]}, half_b);
      const Floats gap = hn::Max(zero, hn::Sub(hn::Sub(reach_a[i], a.half[i]), shadow_b));
      apart_a_sq = hn::MulAdd(gap, gap, apart_a_sq);
    }

    // Along the line of centres, which is the best direction for small boxes far apart.
    const Floats offset_sq = Dot(offset, offset);
    const Floats centres = hn::Sqrt(offset_sq);
    const Floats along_centres =
        hn::Div(hn::Sub(offset_sq, hn::Add(Dot(reach_a, a.half), Dot(reach_b, half_b))),
                hn::Max(centres, hn::Set(tag, 1e-15F)));

    // Across both long axes, for booms and slivers that pass each other. Dividing by no less than a
    // half keeps near-parallel axes from magnifying the rounding.
    const Floats height =
        hn::Abs(hn::MulSub(offset_a[2], long_b_in_a[1], hn::Mul(offset_a[1], long_b_in_a[2])));
    const Floats thickness = hn::MulAdd(a.half[1], cosines[0][2],
                                        Dot<Floats>({a.half[2], half_b[1], half_b[2]},
                                                    {cosines[0][1], cosines[2][0], cosines[1][0]}));
    const Floats across = hn::Max(zero, hn::Sub(height, thickness));
    const Floats sine_sq =
        hn::MulAdd(cosines[0][1], cosines[0][1], hn::Mul(cosines[0][2], cosines[0][2]));
    const Floats across_sq =
        hn::Div(hn::Mul(across, across), hn::Max(sine_sq, hn::Set(tag, 0.25F)));

    const Floats gap =
        hn::Max(along_centres, hn::Sqrt(hn::Max(across_sq, hn::Max(apart_a_sq, apart_b_sq))));
    hn::StoreU(gap, tag, &gaps[first]);
    hn::StoreU(hn::MulAdd(centres, hn::Set(tag, 0.125F), gap), tag, &priority[first]);
    near |= Bits(tag, gap <= hn::Set(tag, limit)) << first;
  }
  return near;
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
