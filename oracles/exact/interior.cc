#include "oracles/exact/interior.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "base/supervision.h"
#include "oracles/api/reading.h"
#include "oracles/exact/containment.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/exact/interior.cc"
#include <hwy/foreach_target.h>  // Must come before the header below.

#include "oracles/exact/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearmiss::exact::HWY_NAMESPACE {

bool AnyInside(std::span<const CornerPack> points, const Eigen::Matrix<float, 3, 4>& to_voxels,
               const Interior::Voxels& inside) {
  const FloatTag tag;
  const Floats side = hn::Set(tag, Interior::kSide);
  for (const CornerPack& pack : points) {
    std::array<float, CornerPack::kSize> voxels;
    unsigned within = 0;
    for (std::size_t first = 0; first < CornerPack::kSize; first += hn::Lanes(tag)) {
      const Floats3 p = {hn::Load(tag, &pack.at[0][first]), hn::Load(tag, &pack.at[1][first]),
                         hn::Load(tag, &pack.at[2][first])};
      Floats voxel = hn::Zero(tag);
      auto is_within = hn::FirstN(tag, hn::Lanes(tag));
      for (int k = 0; k < 3; ++k) {
        const auto entry = [&](int column) HWY_ATTR { return hn::Set(tag, to_voxels(k, column)); };
        const Floats place = Dot({entry(0), entry(1), entry(2)}, p) + entry(3);
        is_within = hn::And(is_within, hn::And(place >= hn::Zero(tag), place < side));
        voxel = hn::MulAdd(voxel, side, hn::Floor(place));
      }
      hn::StoreU(voxel, tag, &voxels[first]);
      within |= Bits(tag, is_within) << first;
    }
    for (; within != 0; within &= within - 1) {
      if (inside[static_cast<int>(voxels[std::countr_zero(within)])]) return true;
    }
  }
  return false;
}

}  // namespace nearmiss::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearmiss::exact {
namespace {

constexpr int kSide = Interior::kSide;
using Voxels = Interior::Voxels;

// Of the tree's radius. It exceeds the slack of boxes against any solid of a like size.
constexpr double kPadding = 0x1p-11;

int VoxelAt(const Eigen::Array3i& at) { return (at.x() * kSide + at.y()) * kSide + at.z(); }

/// Marks at least those voxels that a triangle comes within `padding` of, both given in voxels.
void MarkAround(Corners corners, const Eigen::Array3d& padding, Voxels& marked) {
  const Eigen::Array3d low = corners[0].cwiseMin(corners[1]).cwiseMin(corners[2]);
  const Eigen::Array3d high = corners[0].cwiseMax(corners[1]).cwiseMax(corners[2]);
  // A triangle that is long in only one direction fills its box well enough.
  if ((high - low > 1.5).count() > 1) {
    const auto length_sq = [&](int i) { return (corners[(i + 1) % 3] - corners[i]).squaredNorm(); };
    const int from = std::ranges::max({0, 1, 2}, {}, length_sq);
    const int to = (from + 1) % 3;
    const Eigen::Vector3d middle = (corners[from] + corners[to]) / 2;
    MarkAround({corners[from], middle, corners[(from + 2) % 3]}, padding, marked);
    corners[from] = middle;
    return MarkAround(corners, padding, marked);
  }
  const Eigen::Array3i first = (low - padding).max(0).min(kSide - 1).cast<int>();
  const Eigen::Array3i last = (high + padding).max(0).min(kSide - 1).cast<int>();
  for (int x = first.x(); x <= last.x(); ++x) {
    for (int y = first.y(); y <= last.y(); ++y) {
      for (int z = first.z(); z <= last.z(); ++z) marked.set(VoxelAt({x, y, z}));
    }
  }
}

/// Marks and returns the unmarked voxels that are joined to `start` through their faces.
std::vector<Eigen::Array3i> Flood(const Eigen::Array3i& start, Voxels& marked) {
  std::vector<Eigen::Array3i> region = {start};
  marked.set(VoxelAt(start));
  for (std::size_t i = 0; i < region.size(); ++i) {
    for (int face = 0; face < 6; ++face) {
      Eigen::Array3i next = region[i];
      next[face / 2] += face % 2 == 0 ? 1 : -1;
      if (next[face / 2] < 0 || next[face / 2] == kSide || marked[VoxelAt(next)]) continue;
      marked.set(VoxelAt(next));
      region.push_back(next);
    }
  }
  return region;
}

/// Points of the elements that lie far from each other, so that the first few are spread too.
std::vector<Eigen::Vector3d> SpreadPoints(std::span<const Element> elements, std::size_t count) {
  constexpr int kDrawn = 1024;
  const double total = std::transform_reduce(elements.begin(), elements.end(), 0.0, std::plus(),
                                             std::mem_fn(&Element::Area));
  std::vector<Eigen::Vector3d> drawn = {elements.front().core[0]};
  double so_far = 0;
  for (const Element& element : elements) {
    so_far += element.Area();
    while (static_cast<double>(drawn.size()) * total < kDrawn * so_far) {
      const auto n = static_cast<double>(drawn.size());
      // Multiples of these two numbers fill a square evenly.
      const auto [u, v] = std::minmax({std::fmod(0.7548777 * n, 1), std::fmod(0.5698403 * n, 1)});
      drawn.emplace_back(u * element.core[0] + (v - u) * element.core[1] +
                         (1 - v) * element.core[2]);
    }
  }
  std::vector<Eigen::Vector3d> points;
  std::vector<double> apart_sq(drawn.size(), kInfinity);
  while (points.size() < count) {
    points.push_back(drawn[std::ranges::max_element(apart_sq) - apart_sq.begin()]);
    for (std::size_t i = 0; i < drawn.size(); ++i)
      apart_sq[i] = std::min(apart_sq[i], (drawn[i] - points.back()).squaredNorm());
  }
  return points;
}

}  // namespace

HWY_EXPORT(AnyInside);

Interior::Interior(const Solid& solid) : padding_(kPadding * solid.tree.radius) {
  const BoxTree& tree = solid.tree;
  const std::vector<Eigen::Vector3d> points =
      SpreadPoints(tree.elements, kPacks * CornerPack::kSize);
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (int k = 0; k < 3; ++k) {
      points_[i / CornerPack::kSize].at[k][i % CornerPack::kSize] =
          static_cast<float>(points[i][k] - tree.p_BCenter[k]);
    }
  }
  const BoxNode& root = tree.nodes.front();
  if (solid.shells.empty() || !(root.half[2][0] > 4 * padding_)) return;
  for (int i = 0; i < 3; ++i) {
    for (int k = 0; k < 3; ++k)
      to_voxels_(i, k) = root.axes[i][k][0] * (kSide / 2.0F / root.half[i][0]);
    to_voxels_(i, 3) = kSide / 2.0F;
  }

  Eigen::Affine3d X_VB = Eigen::Affine3d::Identity();  // V is the frame of the voxels.
  X_VB.affine() = to_voxels_.cast<double>();
  X_VB.translate(-tree.p_BCenter);
  const Eigen::Array3d padding_V = padding_ * X_VB.linear().rowwise().norm();
  Voxels marked;
  for (std::size_t i = 0; i < tree.elements.size(); ++i) {
    ThrowIfCancelled();
    const Corners& c = tree.elements[i].core;
    if (solid.shell_of[i] != kNone)
      MarkAround({X_VB * c[0], X_VB * c[1], X_VB * c[2]}, padding_V, marked);
  }
  // No shell passes through a region of unmarked voxels, so one point speaks for all of it.
  const Eigen::Affine3d X_BV = X_VB.inverse();
  const Eigen::Isometry3d X_BB = Eigen::Isometry3d::Identity();
  for (int voxel = 0; voxel < kSide * kSide * kSide; ++voxel) {
    if (marked[voxel]) continue;
    const Eigen::Array3i start(voxel / kSide / kSide, voxel / kSide % kSide, voxel % kSide);
    const std::vector<Eigen::Array3i> region = Flood(start, marked);
    if (!Contains({solid, X_BB}, X_BV * (start.cast<double>() + 0.5).matrix())) continue;
    for (const Eigen::Array3i& at : region) inside_.set(VoxelAt(at));
  }
  has_inside_ = inside_.any();
}

bool Interior::HoldsPointOf(const Interior& other, const TreePair::Map& to_own,
                            double slack) const {
  if (!has_inside_ || slack > padding_) return false;
  Eigen::Matrix<float, 3, 4> to_voxels;
  for (int i = 0; i < 3; ++i) {
    for (int k = 0; k < 4; ++k) {
      to_voxels(i, k) = to_voxels_(i, 0) * to_own[0][k] + to_voxels_(i, 1) * to_own[1][k] +
                        to_voxels_(i, 2) * to_own[2][k];
    }
  }
  to_voxels.col(3) += to_voxels_.col(3);
  return HWY_DYNAMIC_DISPATCH(AnyInside)(other.points_, to_voxels, inside_);
}

bool Interior::Overlap(const Interior& a, const Interior& b, const TreePair& trees) {
  return b.HoldsPointOf(a, trees.to_other[0], trees.slack) ||
         a.HoldsPointOf(b, trees.to_other[1], trees.slack);
}

}  // namespace nearmiss::exact
#endif
