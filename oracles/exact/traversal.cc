#include "oracles/exact/traversal.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/exact/traversal.cc"
#include <hwy/foreach_target.h>  // Must come before the headers below.

#include <hwy/cache_control.h>

#include "oracles/exact/box_gaps_inl.h"
#include "oracles/exact/element_gaps_inl.h"
#include "oracles/exact/hull_gaps_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

constexpr int kWidth = BoxNode::kWidth;

/// Two boxes, each as node * kWidth + lane, of which at least one is no leaf.
struct Task {
  std::array<std::uint32_t, 2> boxes;
  float gap;
};

/// The lanes that are ranked behind `lane`, given that equal ones rank by their position.
HWY_INLINE unsigned RankedBehind(const BoxNode::Lanes& priority, int lane) {
  const FloatTag tag;
  const Floats own = hn::Set(tag, priority[lane]);
  unsigned greater = 0;
  unsigned equal = 0;
  for (std::size_t first = 0; first < kWidth; first += hn::Lanes(tag)) {
    const Floats others = hn::LoadU(tag, &priority[first]);
    greater |= Bits(tag, others > own) << first;
    equal |= Bits(tag, others == own) << first;
  }
  return greater | (equal & ~1U << lane);
}

HWY_INLINE void Prefetch(const BoxNode& node) {
  for (std::size_t line = 0; line < sizeof(BoxNode); line += alignof(BoxNode))
    hwy::Prefetch(reinterpret_cast<const char*>(&node) + line);
}

/// Depth first. Pairs of leaves wait until they fill a vector.
class Traversal {
 public:
  Traversal(const TreePair& pair, double bound, ElementVisitor& visitor, std::vector<Task>& tasks)
      : pair_(pair),
        nodes_{pair.trees[0]->nodes.data(), pair.trees[1]->nodes.data()},
        visitor_(visitor),
        tasks_(tasks) {
    SetBound(bound);
  }

  void Run() {
    if (Child(0, 0) < 0 && Child(1, 0) < 0) {
      waiting_[waiting_count_++] = {~Child(0, 0), ~Child(1, 0)};
    } else {
      tasks_[pending_++] = {{0, 0}, 0};
    }
    // Below two boxes whose corners are near, the most promising child is mostly near too. So
    // corners are not tried again until a descent has come to its end.
    bool descends = false;
    while (pending_ > 0 && bound_ >= 0) {
      const Task task = tasks_[--pending_];
      const std::size_t others = pending_;
      const Contents a = ContentsOf(0, task.boxes[0]);
      const Contents b = ContentsOf(1, task.boxes[1]);
      const bool is_listed = a.IsListed() && b.IsListed();
      if (task.gap <= limit_ && (descends || !is_listed || !HoldsNothingNear(task, a, b)))
        Open(task);
      descends = is_listed && pending_ > others;
      if (waiting_count_ >= kEnoughToTest) TestElements();
    }
    if (waiting_count_ > 0) TestElements();
  }

 private:
  static constexpr std::size_t kEnoughToTest = 3;
  static constexpr std::size_t kMostWaiting = 2 * std::size_t{kWidth};

  void SetBound(double bound) {
    constexpr double kRoundUp = 1 + 1e-6;
    bound_ = bound;
    limit_ =
        static_cast<float>(std::min((bound + pair_.slack) * kRoundUp, BoxNode::kFarAway / 2.0));
  }

  [[nodiscard]] std::int32_t Child(int side, std::uint32_t box) const {
    return nodes_[side][box / kWidth].child[box % kWidth];
  }

  /// How much opening a box promises. Thickness counts most: a long, thin box already fits well,
  /// and its children would be just as long.
  [[nodiscard]] float Size(int side, std::uint32_t box) const {
    const auto& half = nodes_[side][box / kWidth].half;
    const std::uint32_t lane = box % kWidth;
    return Child(side, box) < 0 ? -1 : 0.01F * half[0][lane] + 0.3F * half[1][lane] + half[2][lane];
  }

  [[nodiscard]] Contents ContentsOf(int side, std::uint32_t box) const {
    const BoxTree& tree = *pair_.trees[side];
    const std::int32_t child = Child(side, box);
    return {tree, nodes_[side][box / kWidth].corners[box % kWidth],
            child < 0 ? &tree.elements[~child] : nullptr};
  }

  [[nodiscard]] Eigen::Vector3d CenterOf(int side, std::uint32_t box) const {
    const auto& center = nodes_[side][box / kWidth].center;
    return {center[0][box % kWidth], center[1][box % kWidth], center[2][box % kWidth]};
  }

  HWY_INLINE bool HoldsNothingNear(const Task& task, const Contents& a, const Contents& b) {
    if (direction_B_.isZero(0)) {
      direction_B_ = CenterOf(1, task.boxes[1]) - pair_.offset_B -
                     pair_.X_BA.leftCols<3>() * CenterOf(0, task.boxes[0]);
      if (direction_B_.isZero(kShortestDirection)) direction_B_ = Eigen::Vector3d::UnitX();
    }
    return HullsAreApart(pair_, a, b, bound_ + pair_.hull_slack, direction_B_);
  }

  /// Tests the larger box's children against the other box.
  HWY_INLINE void Open(const Task& task) {
    const int opened = Size(1, task.boxes[1]) > Size(0, task.boxes[0]) ? 1 : 0;
    const int other = 1 - opened;
    const std::uint32_t kept = task.boxes[other];
    const std::int32_t index = Child(opened, task.boxes[opened]);
    const BoxNode& node = nodes_[opened][index];
    const Probe probe = MakeProbe(nodes_[other][kept / kWidth], static_cast<int>(kept % kWidth),
                                  pair_.to_other[other]);
    BoxNode::Lanes gaps;
    BoxNode::Lanes priority;
    unsigned near = Gaps(probe, node, limit_, gaps, priority);

    const unsigned leaves = Child(other, kept) < 0 ? near & node.leaves : 0;
    for (unsigned rest = leaves; rest != 0; rest &= rest - 1) {
      std::array<int, 2>& elements = waiting_[waiting_count_++];
      elements[opened] = ~node.child[std::countr_zero(rest)];
      elements[other] = ~Child(other, kept);
      for (int side = 0; side < 2; ++side) {
        const Element& element = pair_.trees[side]->elements[elements[side]];
        hwy::Prefetch(&element.core);
        hwy::Prefetch(&element.radius);
      }
    }
    near &= ~leaves;
    if (pending_ + kWidth > tasks_.size()) tasks_.resize(2 * tasks_.size());
    // The most promising child goes on top. Ranking by counting has no branch to mispredict.
    for (unsigned rest = near; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      Task& next = tasks_[pending_ + std::popcount(RankedBehind(priority, lane) & near)];
      next.boxes[opened] = index * kWidth + lane;
      next.boxes[other] = kept;
      next.gap = gaps[lane];
      hwy::Prefetch(pair_.trees[opened]->corners.data() + node.corners[lane].first);
      if (node.child[lane] >= 0) Prefetch(nodes_[opened][node.child[lane]]);
    }
    pending_ += std::popcount(near);
  }

  void TestElements() {
    std::array<double, kMostWaiting> gaps;
    const auto waiting = std::span(waiting_).first(std::exchange(waiting_count_, 0));
    for (std::size_t first = 0; first < waiting.size(); first += kElementLanes) {
      ElementGaps(pair_, waiting.subspan(first), &gaps[first]);
    }
    while (bound_ >= 0) {
      auto* const nearest = std::min_element(gaps.begin(), gaps.begin() + waiting.size());
      if (*nearest > bound_ || *nearest == kVisited) return;
      *nearest = kVisited;
      const auto [a, b] = waiting[nearest - gaps.begin()];
      SetBound(visitor_.Visit(a, b));
    }
  }

  static constexpr double kVisited = std::numeric_limits<double>::infinity();

  const TreePair& pair_;
  std::array<const BoxNode*, 2> nodes_;
  ElementVisitor& visitor_;
  double bound_ = 0;
  float limit_ = 0;                                        ///< The bound, with the boxes' slack.
  Eigen::Vector3d direction_B_ = Eigen::Vector3d::Zero();  ///< The last that hulls were tried in.
  std::vector<Task>& tasks_;
  std::size_t pending_ = 0;
  std::array<std::array<int, 2>, kMostWaiting> waiting_;
  std::size_t waiting_count_ = 0;
};

void Traverse(const TreePair& pair, double bound, ElementVisitor& visitor) {
  thread_local std::vector<Task> tasks(256);
  Traversal(pair, bound, visitor, tasks).Run();
}

double RootGap(const TreePair& pair) {
  BoxNode::Lanes gaps;
  BoxNode::Lanes priority;
  Gaps(MakeProbe(pair.trees[0]->nodes[0], 0, pair.to_other[0]), pair.trees[1]->nodes[0], 0, gaps,
       priority);
  return gaps[0] - pair.slack;
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::exact {
namespace {

// docs/oracle.md derives these. Of the two radii plus the distance between the centres: 512 units
// of single roundoff.
constexpr double kSingleRounding = 0x1p-15;
// Of the two radii: 16 units of single roundoff.
constexpr double kCornerRounding = 0x1p-20;
// Of the coordinates' size: 2,048 units of double roundoff, mostly for rotations that are not quite
// orthogonal.
constexpr double kDoubleRounding = 0x1p-42;
// Metres. It covers squares that underflow.
constexpr double kLeastSlack = 1e-12;

}  // namespace

double DoubleSlack(const BoxTree& tree_a, const Eigen::Isometry3d& X_WA, const BoxTree& tree_b,
                   const Eigen::Isometry3d& X_WB) {
  const auto magnitude = [](const BoxTree& tree, const Eigen::Isometry3d& X_W) {
    return X_W.translation().lpNorm<1>() + tree.p_BCenter.lpNorm<1>() + tree.radius;
  };
  return kDoubleRounding * (magnitude(tree_a, X_WA) + magnitude(tree_b, X_WB));
}

TreePair::TreePair(const BoxTree& tree_a, const Eigen::Isometry3d& X_WA, const BoxTree& tree_b,
                   const Eigen::Isometry3d& X_WB)
    : trees{&tree_a, &tree_b}, to_other{} {
  const Eigen::Vector3d offset_W = X_WA * tree_a.p_BCenter - X_WB * tree_b.p_BCenter;
  const Eigen::Matrix3d R_BA = X_WB.linear().transpose() * X_WA.linear();
  offset_B = X_WB.linear().transpose() * offset_W;
  const Eigen::Vector3d offset_A = X_WA.linear().transpose() * -offset_W;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      to_other[0][row][column] = to_other[1][column][row] = static_cast<float>(R_BA(row, column));
    }
    to_other[0][row][3] = static_cast<float>(offset_B[row]);
    to_other[1][row][3] = static_cast<float>(offset_A[row]);
  }
  X_BA << R_BA, X_WB.linear().transpose() * (X_WA.translation() - X_WB.translation());
  double_slack = DoubleSlack(tree_a, X_WA, tree_b, X_WB);
  slack = kLeastSlack + double_slack +
          kSingleRounding * (tree_a.radius + tree_b.radius + offset_W.norm());
  hull_slack = kLeastSlack + double_slack + kCornerRounding * (tree_a.radius + tree_b.radius);
}

HWY_EXPORT(Traverse);
HWY_EXPORT(RootGap);

void Traverse(const TreePair& pair, double bound, ElementVisitor& visitor) {
  HWY_DYNAMIC_DISPATCH(Traverse)(pair, bound, visitor);
}

double RootGap(const TreePair& pair) { return HWY_DYNAMIC_DISPATCH(RootGap)(pair); }

}  // namespace nearmiss::exact
#endif
