// Vector arithmetic for the oracle's filters. Highway compiles it once for each target.

#if defined(NEARMISS_EXACT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARMISS_EXACT_LANES_INL_H
#undef NEARMISS_EXACT_LANES_INL_H
#else
#define NEARMISS_EXACT_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, 8>;
using DoubleTag = hn::CappedTag<double, 8>;
using Floats = hn::Vec<FloatTag>;
using Doubles = hn::Vec<DoubleTag>;
using Floats3 = std::array<Floats, 3>;
using Doubles3 = std::array<Doubles, 3>;

template <class V>
HWY_INLINE V Dot(const std::array<V, 3>& a, const std::array<V, 3>& b) {
  return hn::MulAdd(a[0], b[0], hn::MulAdd(a[1], b[1], a[2] * b[2]));
}

template <class V>
HWY_INLINE std::array<V, 3> Minus(const std::array<V, 3>& a, const std::array<V, 3>& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

template <class V>
HWY_INLINE std::array<V, 3> Cross(const std::array<V, 3>& a, const std::array<V, 3>& b) {
  return {hn::MulSub(a[1], b[2], a[2] * b[1]), hn::MulSub(a[2], b[0], a[0] * b[2]),
          hn::MulSub(a[0], b[1], a[1] * b[0])};
}

/// Lane i becomes bit i.
template <class Tag>
HWY_INLINE unsigned Bits(Tag tag, hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0];
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
