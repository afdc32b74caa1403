#include "oracles/exact/box_tree.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

#include "base/supervision.h"

namespace nearmiss::exact {
namespace {

constexpr int kBins = 16;
// With more elements than this, a half gets a frame of its own before it is split again. For fewer,
// that doubles the time to build and gives no faster tree.
constexpr std::size_t kMostInParentFrame = 128;
// With no more elements than this, a split also counts the nodes that it leaves partly empty.
constexpr std::size_t kMostToPack = 4 * std::size_t{BoxNode::kWidth};

using Elements = std::span<const Element>;

struct Cluster {
  std::span<int> members;
  Eigen::Matrix3d R_BO;  ///< O is the frame of its box, with B's origin.
  Eigen::AlignedBox3d extent_O;
};

/// Half the surface of a box. The sum of its sides keeps boxes of no thickness comparable.
double Cost(const Eigen::Vector3d& size) {
  return size.x() * size.y() + size.y() * size.z() + size.z() * size.x() +
         1e-2 * size.squaredNorm();
}

[[gnu::always_inline]] inline Eigen::AlignedBox3d Extent(const Element& element,
                                                         const Eigen::Matrix3d& R_OB) {
  const Eigen::Array3d a = R_OB * element.core[0];
  const Eigen::Array3d b = R_OB * element.core[1];
  const Eigen::Array3d c = R_OB * element.core[2];
  return {a.min(b).min(c) - element.radius, a.max(b).max(c) + element.radius};
}

/// Orthonormal to working precision, whatever the two vectors are.
Eigen::Matrix3d FrameAlong(const Eigen::Vector3d& first, const Eigen::Vector3d& second) {
  if (!(first.squaredNorm() > 1e-200)) return Eigen::Matrix3d::Identity();
  Eigen::Matrix3d R;
  R.col(0) = first.normalized();
  const Eigen::Vector3d normal = R.col(0).cross(second.stableNormalized());
  const Eigen::Vector3d third = normal.norm() > 1e-9 ? normal : R.col(0).unitOrthogonal();
  R.col(1) = third.cross(R.col(0)).normalized();
  R.col(2) = R.col(0).cross(R.col(1));
  return R;
}

/// Along the longest edge and the face, which suits flat and ruled surfaces.
Eigen::Matrix3d FrameOf(const Corners& c) {
  std::array<Eigen::Vector3d, 3> edges = {c[1] - c[0], c[2] - c[1], c[0] - c[2]};
  const auto [shortest, longest] = std::ranges::minmax_element(
      edges, {}, [](const Eigen::Vector3d& edge) { return edge.squaredNorm(); });
  return FrameAlong(*longest, *shortest);
}

/// The frame of the largest element, and the principal axes of them all.
std::array<Eigen::Matrix3d, 2> LikelyFrames(Elements elements, std::span<const int> members) {
  const Corners* largest = &elements[members.front()].core;
  const Eigen::Vector3d origin = largest->front();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  double total = 0;
  double heaviest = 0;
  for (const int member : members) {
    const Corners& c = elements[member].core;
    // By area, so that finely meshed details do not tilt the box.
    const double weight = (c[1] - c[0]).cross(c[2] - c[0]).norm() + 1e-30;
    if (weight > heaviest) std::tie(heaviest, largest) = std::pair(weight, &c);
    for (const Eigen::Vector3d& corner : c) {
      const Eigen::Vector3d p = corner - origin;
      sum += weight * p;
      moments.noalias() += (weight * p) * p.transpose();
    }
    total += 3 * weight;
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(moments / total - (sum / total) * (sum / total).transpose());
  return {FrameOf(*largest),
          FrameAlong(solver.eigenvectors().col(2), solver.eigenvectors().col(1))};
}

Cluster Enclose(Elements elements, std::span<int> members) {
  if (members.size() == 1) {
    const Element& element = elements[members.front()];
    const Eigen::Matrix3d R_BO = FrameOf(element.core);
    return {members, R_BO, Extent(element, R_BO.transpose())};
  }
  ThrowIfCancelled();
  const std::array<Eigen::Matrix3d, 2> R_BO = LikelyFrames(elements, members);
  const std::array<Eigen::Matrix3d, 2> R_OB = {R_BO[0].transpose(), R_BO[1].transpose()};
  std::array<Eigen::AlignedBox3d, 2> extents;
  for (const int member : members) {
    for (int i = 0; i < 2; ++i) extents[i].extend(Extent(elements[member], R_OB[i]));
  }
  const int best = Cost(extents[1].sizes()) < Cost(extents[0].sizes()) ? 1 : 0;
  return {members, R_BO[best], extents[best]};
}

/// A box in the frame of a cluster that is being divided, scaled to the cluster's size. It only
/// steers the division, so floats will do. The fourth entries pad it to whole vectors.
struct RoughBox {
  Eigen::Array4f low = Eigen::Array4f::Constant(2);
  Eigen::Array4f high = Eigen::Array4f::Constant(-2);

  void Extend(const RoughBox& other) {
    low = low.min(other.low);
    high = high.max(other.high);
  }
  [[nodiscard]] double cost() const { return Cost((high - low).head<3>().cast<double>()); }
};

struct Item {
  RoughBox box;
  int member;
};

/// A run of a cluster's members while it is being divided, with an item for each.
struct Share {
  std::span<int> members;
  std::span<Item> items;
  RoughBox box;
};

/// Fills in the items, in the cluster's frame.
Share ShareOf(Elements elements, const Cluster& cluster, double scale, std::span<Item> items) {
  const Eigen::Matrix3d R_OB = cluster.R_BO.transpose();
  const Eigen::Vector3d center = cluster.extent_O.center();
  const auto rough = [&](const Eigen::Vector3d& p_O) {
    const Eigen::Vector3f p = ((p_O - center) * scale).cast<float>();
    return Eigen::Array4f(p.x(), p.y(), p.z(), 0);
  };
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Eigen::AlignedBox3d extent = Extent(elements[cluster.members[i]], R_OB);
    items[i] = {{rough(extent.min()), rough(extent.max())}, cluster.members[i]};
  }
  return {cluster.members, items, {rough(cluster.extent_O.min()), rough(cluster.extent_O.max())}};
}

/// Reorders the items and returns how many go to the first half, by the surface area heuristic.
std::size_t Split(const Share& share) {
  struct Bin {
    RoughBox box;
    int count = 0;
    void Add(const Bin& other) {
      box.Extend(other.box);
      count += other.count;
    }
  };
  const Eigen::Array4f scale = kBins / (share.box.high - share.box.low).max(1e-20F);
  const auto bins_of = [&](const Item& item) -> Eigen::Array4i {
    const Eigen::Array4f place = ((item.box.low + item.box.high) * 0.5F - share.box.low) * scale;
    return place.max(0).min(kBins - 1).cast<int>();
  };
  std::array<std::array<Bin, kBins>, 3> bins;
  for (const Item& item : share.items) {
    const Eigen::Array4i bin = bins_of(item);
    for (int axis = 0; axis < 3; ++axis) bins[axis][bin[axis]].Add({item.box, 1});
  }

  // A search meets a surface along a curve, so its cost grows as the root of the count.
  const auto cost_of = [](const Bin& bin) { return std::sqrt(bin.count) * bin.box.cost(); };
  const auto nodes_for = [](int count) { return (count + BoxNode::kWidth - 1) / BoxNode::kWidth; };
  double least = std::numeric_limits<double>::infinity();
  int best_axis = -1;
  int best_cut = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<Bin, kBins> above = bins[axis];
    for (int bin = kBins - 2; bin > 0; --bin) above[bin].Add(above[bin + 1]);
    Bin below;
    for (int cut = 1; cut < kBins; ++cut) {
      if (bins[axis][cut - 1].count == 0 || above[cut].count == 0) continue;
      below.Add(bins[axis][cut - 1]);
      double cost = cost_of(below) + cost_of(above[cut]);
      if (share.items.size() <= kMostToPack)
        cost *= nodes_for(below.count) + nodes_for(above[cut].count);
      if (cost < least) std::tie(least, best_axis, best_cut) = std::tuple(cost, axis, cut);
    }
  }
  if (best_axis < 0) return share.items.size() / 2;
  const auto second = std::partition(share.items.begin(), share.items.end(), [&](const Item& item) {
    return bins_of(item)[best_axis] < best_cut;
  });
  return second - share.items.begin();
}

/// Reorders the members into up to eight runs, and returns those.
std::vector<std::span<int>> Divide(Elements elements, const Cluster& whole) {
  std::vector<std::span<int>> runs;
  runs.reserve(BoxNode::kWidth);
  if (whole.members.size() <= BoxNode::kWidth) {
    for (int& member : whole.members) runs.emplace_back(&member, 1);
    return runs;
  }
  const double scale = 1 / std::max(whole.extent_O.sizes().maxCoeff(), 1e-200);
  const auto part_of = [&](const Share& share, std::size_t first, std::size_t count) {
    Share part{share.members.subspan(first, count), share.items.subspan(first, count), {}};
    std::ranges::transform(part.items, part.members.begin(), &Item::member);
    if (share.items.size() > kMostInParentFrame)
      return ShareOf(elements, Enclose(elements, part.members), scale, part.items);
    for (const Item& item : part.items) part.box.Extend(item.box);
    return part;
  };
  // What fits in one node stays together, since half-empty nodes cost memory and cache misses.
  const auto priority = [](const Share& share) {
    return share.items.size() > BoxNode::kWidth ? share.box.cost() : -1;
  };
  std::vector<Item> items(whole.members.size());
  std::vector<Share> shares = {ShareOf(elements, whole, scale, items)};
  while (shares.size() < BoxNode::kWidth) {
    Share& largest = *std::ranges::max_element(shares, {}, priority);
    if (priority(largest) < 0) break;
    const Share both = largest;
    const std::size_t count = Split(both);
    largest = part_of(both, 0, count);
    shares.push_back(part_of(both, count, both.items.size() - count));
  }
  for (const Share& share : shares) runs.push_back(share.members);
  // Spare lanes take the members of the shortest runs, each of which saves a node.
  std::ranges::stable_sort(runs, {}, [](std::span<int> run) { return run.size(); });
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (runs.size() + runs[i].size() - 1 > BoxNode::kWidth) break;
    for (int& member : runs[i].subspan(1)) runs.emplace_back(&member, 1);
    runs[i] = runs[i].first(1);
  }
  return runs;
}

void StoreBox(const Cluster& cluster, const Eigen::Vector3d& p_BCenter, BoxNode& node, int lane) {
  const Eigen::Vector3d center = cluster.R_BO * cluster.extent_O.center() - p_BCenter;
  const Eigen::Vector3d half = cluster.extent_O.sizes() / 2;
  std::array by_length = {0, 1, 2};
  std::ranges::sort(by_length, std::greater(), [&](int axis) { return half[axis]; });
  for (int i = 0; i < 3; ++i) {
    node.center[i][lane] = static_cast<float>(center[i]);
    node.half[i][lane] = static_cast<float>(half[by_length[i]]);
    for (int k = 0; k < 3; ++k)
      node.axes[i][k][lane] = static_cast<float>(cluster.R_BO(k, by_length[i]));
  }
}

/// Empty if the corners are not listed.
using CornerList = std::vector<std::array<float, 3>>;

void AddCorners(const Element& element, const Eigen::Vector3d& p_BCenter, CornerList& corners) {
  for (const Eigen::Vector3d& p_B : element.core) {
    const Eigen::Vector3f p = (p_B - p_BCenter).cast<float>();
    corners.push_back({p.x(), p.y(), p.z()});
  }
}

/// By hashing, since sorting took a third of the time that a tree takes to build.
void DropRepeats(CornerList& corners) {
  std::vector<int> slots(std::bit_ceil(2 * corners.size()), -1);
  int kept = 0;
  for (const std::array<float, 3> corner : corners) {
    std::uint64_t hash = 0;
    for (const float x : corner)
      hash = (hash + std::bit_cast<std::uint32_t>(x)) * 0x9E3779B97F4A7C15;
    std::size_t slot = hash >> (64 - std::countr_zero(slots.size()));
    while (slots[slot] >= 0 && corners[slots[slot]] != corner)
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] >= 0) continue;
    slots[slot] = kept;
    corners[kept++] = corner;
  }
  corners.resize(kept);
}

CornerRun StoreCorners(const CornerList& corners, BoxTree& tree) {
  if (corners.empty() || tree.corners.size() > CornerRun::kLastStart) return {};
  CornerRun run{static_cast<std::uint32_t>(tree.corners.size()), 0};
  for (std::size_t first = 0; first < corners.size(); first += CornerPack::kSize, ++run.packs) {
    CornerPack& pack = tree.corners.emplace_back();
    for (std::size_t lane = 0; lane < CornerPack::kSize; ++lane) {
      const std::size_t index = std::min(first + lane, corners.size() - 1);
      for (int axis = 0; axis < 3; ++axis) pack.at[axis][lane] = corners[index][axis];
    }
  }
  return run;
}

/// Appends a node with a box for each run, and those below it, and returns all of their corners.
CornerList AddNode(std::span<const std::span<int>> runs, BoxTree& tree) {
  const std::size_t index = tree.nodes.size();
  BoxNode node{};
  node.center[0].fill(BoxNode::kFarAway);
  tree.nodes.push_back(node);
  CornerList all;
  all.reserve(3 * std::size_t{BoxNode::kWidth});
  bool lists_all = true;
  for (int lane = 0; lane < std::ssize(runs); ++lane) {
    const Cluster cluster = Enclose(tree.elements, runs[lane]);
    if (index == 0) tree.p_BCenter = cluster.R_BO * cluster.extent_O.center();
    StoreBox(cluster, tree.p_BCenter, node, lane);
    if (cluster.members.size() == 1) {
      const Element& element = tree.elements[cluster.members.front()];
      node.leaves |= 1U << lane;
      node.child[lane] = ~cluster.members.front();
      lists_all = lists_all && element.radius == 0;
      AddCorners(element, tree.p_BCenter, all);
    } else {
      node.child[lane] = static_cast<std::int32_t>(tree.nodes.size());
      const CornerList corners = AddNode(Divide(tree.elements, cluster), tree);
      node.corners[lane] = StoreCorners(corners, tree);
      lists_all = lists_all && !corners.empty();
      all.insert(all.end(), corners.begin(), corners.end());
    }
  }
  tree.nodes[index] = node;
  if (!lists_all) return {};
  DropRepeats(all);
  if (all.size() > CornerRun::kMostPacks * CornerPack::kSize) return {};
  return all;
}

}  // namespace

BoxTree BuildBoxTree(std::vector<Element> elements) {
  BoxTree tree{std::move(elements), {}, Eigen::Vector3d::Zero()};
  std::vector<int> members(tree.elements.size());
  std::iota(members.begin(), members.end(), 0);
  // More than most meshes need. Spare room is never touched, whereas growing would copy the whole.
  tree.nodes.reserve(members.size() / 4 + 1);
  tree.corners.reserve(members.size() / 3);
  AddNode(std::array{std::span(members)}, tree);
  for (const Element& element : tree.elements) {
    for (const Eigen::Vector3d& p : element.core) {
      tree.radius = std::max(tree.radius, (p - tree.p_BCenter).norm() + element.radius);
    }
  }
  return tree;
}

}  // namespace nearmiss::exact
