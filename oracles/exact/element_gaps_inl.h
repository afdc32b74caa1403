// Lower bounds between elements, in double precision. Highway compiles it once for each target.

#if defined(NEARMISS_EXACT_ELEMENT_GAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_EXACT_ELEMENT_GAPS_INL_H
#undef NEARMISS_EXACT_ELEMENT_GAPS_INL_H
#else
#define NEARMISS_EXACT_ELEMENT_GAPS_INL_H
#endif

#include <span>

#include "oracles/exact/lanes_inl.h"
#include "oracles/exact/traversal.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

constexpr std::size_t kElementLanes = hn::MaxLanes(DoubleTag());

/// Three corners or three edges.
using Triple = std::array<Doubles3, 3>;

HWY_INLINE Triple EdgesOf(const Triple& corners) {
  return {Minus(corners[1], corners[0]), Minus(corners[2], corners[1]), Minus(corners[0], corners[2])};
}

/// The width of the empty slab between two triangles, across `direction`; not positive if none.
HWY_INLINE Doubles Separation(const Triple& a, const Triple& b, const Doubles3& direction) {
  const auto shadow = [&](const Triple& corners) HWY_ATTR {
    const Doubles3 at = {Dot(direction, corners[0]), Dot(direction, corners[1]), Dot(direction, corners[2])};
    return std::pair(hn::Min(at[0], hn::Min(at[1], at[2])), hn::Max(at[0], hn::Max(at[1], at[2])));
  };
  const auto [low_a, high_a] = shadow(a);
  const auto [low_b, high_b] = shadow(b);
  return hn::Max(low_b - high_a, low_a - high_b) /
         hn::Sqrt(hn::Max(Dot(direction, direction), hn::Set(DoubleTag(), 1e-200)));
}

/// Roughly the shortest vector from an edge of a to an edge of b. Its errors only weaken the bound.
HWY_INLINE Doubles3 ShortestBetweenEdges(const Triple& a, const Triple& edges_a, const Triple& b,
                                         const Triple& edges_b) {
  const DoubleTag tag;
  const Doubles one = hn::Set(tag, 1);
  const Doubles tiny = hn::Set(tag, 1e-200);
  const auto unit = [&](Doubles x) HWY_ATTR { return hn::Min(hn::Max(x, hn::Zero(tag)), one); };
  Doubles3 vv;
  Doubles3 inverse_vv;
  for (int j = 0; j < 3; ++j) {
    vv[j] = hn::Max(Dot(edges_b[j], edges_b[j]), tiny);
    inverse_vv[j] = one / vv[j];
  }
  Doubles3 shortest = {one, one, one};
  Doubles least_sq = hn::Inf(tag);
  for (int i = 0; i < 3; ++i) {
    const Doubles3& u = edges_a[i];
    const Doubles uu = hn::Max(Dot(u, u), tiny);
    const Doubles inverse_uu = one / uu;
    for (int j = 0; j < 3; ++j) {
      const Doubles3& v = edges_b[j];
      const Doubles3 w = Minus(b[j], a[i]);
      const Doubles uv = Dot(u, v);
      const Doubles wu = Dot(w, u);
      const Doubles wv = Dot(w, v);
      const Doubles first = unit(hn::MulSub(wu, vv[j], wv * uv) / hn::Max(hn::MulSub(uu, vv[j], uv * uv), tiny));
      const Doubles along_b = unit(hn::MulSub(first, uv, wv) * inverse_vv[j]);
      const Doubles along_a = unit(hn::MulAdd(along_b, uv, wu) * inverse_uu);
      Doubles3 gap;
      for (int k = 0; k < 3; ++k) gap[k] = hn::NegMulAdd(along_a, u[k], hn::MulAdd(along_b, v[k], w[k]));
      const Doubles gap_sq = Dot(gap, gap);
      for (int k = 0; k < 3; ++k) shortest[k] = hn::IfThenElse(gap_sq < least_sq, gap[k], shortest[k]);
      least_sq = hn::Min(least_sq, gap_sq);
    }
  }
  return shortest;
}

/// Lower bounds for up to kElementLanes pairs of elements. Two triangles are nearest along a face's
/// normal or along the shortest vector between their edges, so the bounds are all but tight.
HWY_INLINE void ElementGaps(const TreePair& pair, std::span<const std::array<int, 2>> elements, double* gaps) {
  const DoubleTag tag;
  std::array<Triple, 2> corners;
  Doubles radii = hn::Zero(tag);
  for (int side = 0; side < 2; ++side) {
    HWY_ALIGN std::array<std::array<double, kElementLanes>, 10> rows;
    for (std::size_t lane = 0; lane < kElementLanes; ++lane) {
      const Element& element = pair.trees[side]->elements[elements[std::min(lane, elements.size() - 1)][side]];
      for (int i = 0; i < 9; ++i) rows[i][lane] = element.core[i / 3][i % 3];
      rows[9][lane] = element.radius;
    }
    for (int i = 0; i < 9; ++i) corners[side][i / 3][i % 3] = hn::Load(tag, rows[i].data());
    radii += hn::Load(tag, rows[9].data());
  }
  Triple a;
  for (int k = 0; k < 3; ++k) {
    const auto entry = [&](int column) HWY_ATTR { return hn::Set(tag, pair.X_BA(k, column)); };
    for (int i = 0; i < 3; ++i) a[i][k] = Dot({entry(0), entry(1), entry(2)}, corners[0][i]) + entry(3);
  }
  const Triple& b = corners[1];
  const Triple edges_a = EdgesOf(a);
  const Triple edges_b = EdgesOf(b);
  const Doubles across_faces = hn::Max(Separation(a, b, Cross(edges_a[0], edges_a[1])),
                                       Separation(a, b, Cross(edges_b[0], edges_b[1])));
  const Doubles across_edges = Separation(a, b, ShortestBetweenEdges(a, edges_a, b, edges_b));
  hn::StoreU(hn::Max(across_faces, across_edges) - radii - hn::Set(tag, pair.double_slack), tag, gaps);
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
