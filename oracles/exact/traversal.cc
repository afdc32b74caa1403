#include "oracles/exact/traversal.h"

#include <algorithm>
#include <bit>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/exact/traversal.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, BoxNode::kWidth>;
using Floats = hn::Vec<Tag>;
using Floats3 = std::array<Floats, 3>;
using Map = std::array<std::array<float, 4>, 3>;

/// A lane of a node: node * kWidth + lane.
using BoxId = std::uint32_t;

struct Task {
  std::array<BoxId, 2> boxes;
  float gap;
};

HWY_INLINE Floats Dot(const Floats3& a, const Floats3& b) {
  return hn::MulAdd(a[0], b[0], hn::MulAdd(a[1], b[1], hn::Mul(a[2], b[2])));
}

/// One box, in the other tree's frame, in every lane.
struct Probe {
  Floats3 center;
  std::array<Floats3, 3> axes;
  Floats3 half;
};

HWY_INLINE Probe MakeProbe(const BoxNode& node, int lane, const Map& map) {
  const Tag tag;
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
/// `order` ranks the boxes by how promising they are. Returns the lanes within `limit`, as bits.
HWY_INLINE unsigned Gaps(const Probe& a, const BoxNode& node, float limit, BoxNode::Lanes& gaps,
                         BoxNode::Lanes& order) {
  const Tag tag;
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
      const Floats shadow_b = Dot({cosines[0][i], cosines[1][i], cosines[2][i]}, half_b);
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
    const Floats thickness = hn::MulAdd(
        a.half[1], cosines[0][2],
        Dot({a.half[2], half_b[1], half_b[2]}, {cosines[0][1], cosines[2][0], cosines[1][0]}));
    const Floats across = hn::Max(zero, hn::Sub(height, thickness));
    const Floats sine_sq =
        hn::MulAdd(cosines[0][1], cosines[0][1], hn::Mul(cosines[0][2], cosines[0][2]));
    const Floats across_sq =
        hn::Div(hn::Mul(across, across), hn::Max(sine_sq, hn::Set(tag, 0.25F)));

    const Floats gap =
        hn::Max(along_centres, hn::Sqrt(hn::Max(across_sq, hn::Max(apart_a_sq, apart_b_sq))));
    hn::StoreU(gap, tag, &gaps[first]);
    hn::StoreU(hn::MulAdd(centres, hn::Set(tag, 0.125F), gap), tag, &order[first]);
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::Le(gap, hn::Set(tag, limit)), bits.data());
    near |= unsigned{bits[0]} << first;
  }
  return near;
}

double RootGap(const TreePair& pair) {
  BoxNode::Lanes gaps;
  BoxNode::Lanes order;
  Gaps(MakeProbe(pair.trees[0]->nodes[0], 0, pair.to_other[0]), pair.trees[1]->nodes[0], 0, gaps,
       order);
  return gaps[0] - pair.slack;
}

void Traverse(const TreePair& pair, double bound, ElementVisitor& visitor) {
  const auto limit_for = [&](double distance) {
    constexpr double kRoundUp = 1 + 1e-6;
    return static_cast<float>(
        std::min((distance + pair.slack) * kRoundUp, BoxNode::kFarAway / 2.0));
  };
  const std::array nodes = {pair.trees[0]->nodes.data(), pair.trees[1]->nodes.data()};
  thread_local std::vector<Task> storage(256);
  std::vector<Task>& tasks = storage;
  tasks[0] = {{0, 0}, 0};
  float limit = limit_for(bound);

  for (std::size_t pending = 1; pending > 0;) {
    const Task task = tasks[--pending];
    if (task.gap > limit) continue;
    std::array<std::int32_t, 2> children{};
    std::array<float, 2> sizes{};
    for (int side = 0; side < 2; ++side) {
      const BoxNode& node = nodes[side][task.boxes[side] / BoxNode::kWidth];
      const BoxId lane = task.boxes[side] % BoxNode::kWidth;
      children[side] = node.child[lane];
      sizes[side] = children[side] < 0 ? -1 : node.half[0][lane] + node.half[1][lane];
    }
    if (children[0] < 0 && children[1] < 0) {
      bound = visitor.Visit(~children[0], ~children[1]);
      if (bound < 0) return;
      limit = limit_for(bound);
      continue;
    }

    const int opened = sizes[1] > sizes[0] ? 1 : 0;
    const BoxId kept = task.boxes[1 - opened];
    const Probe probe =
        MakeProbe(nodes[1 - opened][kept / BoxNode::kWidth],
                  static_cast<int>(kept % BoxNode::kWidth), pair.to_other[1 - opened]);
    BoxNode::Lanes gaps;
    BoxNode::Lanes order;
    const unsigned near = Gaps(probe, nodes[opened][children[opened]], limit, gaps, order);
    if (pending + BoxNode::kWidth > tasks.size()) tasks.resize(2 * tasks.size());
    // The most promising child goes on top. Ranking by counting has no branch to mispredict.
    for (unsigned rest = near; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      unsigned farther = 0;
      unsigned equal = 0;
      for (std::size_t first = 0; first < BoxNode::kWidth; first += hn::Lanes(Tag())) {
        const Floats others = hn::LoadU(Tag(), &order[first]);
        std::array<std::uint8_t, 8> bits{};
        hn::StoreMaskBits(Tag(), hn::Gt(others, hn::Set(Tag(), order[lane])), bits.data());
        farther |= unsigned{bits[0]} << first;
        hn::StoreMaskBits(Tag(), hn::Eq(others, hn::Set(Tag(), order[lane])), bits.data());
        equal |= unsigned{bits[0]} << first;
      }
      Task& next = tasks[pending + std::popcount((farther & near) | (equal & rest & (rest - 1)))];
      next.boxes[opened] = children[opened] * BoxNode::kWidth + lane;
      next.boxes[1 - opened] = kept;
      next.gap = gaps[lane];
    }
    pending += std::popcount(near);
  }
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::exact {
namespace {

// Of the two radii plus the distance between the centres: 256 units of single roundoff, where
// docs/oracle.md derives a need for 200.
constexpr double kSingleRounding = 0x1p-16;
// Of the distances from the world's origin. It covers the placing of vertices in double.
constexpr double kDoubleRounding = 0x1p-44;
// Metres. It covers squares that underflow.
constexpr double kLeastSlack = 1e-12;

}  // namespace

TreePair::TreePair(const BoxTree& tree_a, const Eigen::Isometry3d& X_WA, const BoxTree& tree_b,
                   const Eigen::Isometry3d& X_WB)
    : trees{&tree_a, &tree_b}, to_other{} {
  const Eigen::Vector3d offset_W = X_WA * tree_a.p_BCenter - X_WB * tree_b.p_BCenter;
  const Eigen::Matrix3d R_BA = X_WB.linear().transpose() * X_WA.linear();
  const Eigen::Vector3d offset_B = X_WB.linear().transpose() * offset_W;
  const Eigen::Vector3d offset_A = X_WA.linear().transpose() * -offset_W;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      to_other[0][row][column] = to_other[1][column][row] = static_cast<float>(R_BA(row, column));
    }
    to_other[0][row][3] = static_cast<float>(offset_B[row]);
    to_other[1][row][3] = static_cast<float>(offset_A[row]);
  }
  slack = kLeastSlack + kSingleRounding * (tree_a.radius + tree_b.radius + offset_W.norm()) +
          kDoubleRounding * (X_WA.translation().lpNorm<1>() + tree_a.p_BCenter.lpNorm<1>() +
                             X_WB.translation().lpNorm<1>() + tree_b.p_BCenter.lpNorm<1>());
}

HWY_EXPORT(Traverse);
HWY_EXPORT(RootGap);

void Traverse(const TreePair& pair, double bound, ElementVisitor& visitor) {
  HWY_DYNAMIC_DISPATCH(Traverse)(pair, bound, visitor);
}

double RootGap(const TreePair& pair) { return HWY_DYNAMIC_DISPATCH(RootGap)(pair); }

}  // namespace nearmiss::exact
#endif
