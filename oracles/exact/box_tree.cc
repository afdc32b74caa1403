#include "oracles/exact/box_tree.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>
#include <span>

#include "base/supervision.h"

namespace nearmiss::exact {
namespace {

constexpr int kBins = 16;

struct Item {
  Element element;
  int index;
};

struct Cluster {
  std::span<Item> items;
  Eigen::Matrix3d R_BO;  ///< O is the frame of its box, with B's origin.
  Eigen::AlignedBox3d extent_O;
};

/// Half the surface of the box. The sum of its sides keeps boxes of no thickness comparable.
double Cost(const Eigen::AlignedBox3d& box) {
  const Eigen::Vector3d size = box.sizes();
  return size.x() * size.y() + size.y() * size.z() + size.z() * size.x() +
         1e-2 * size.squaredNorm();
}

Eigen::AlignedBox3d Extent(const Element& element, const Eigen::Matrix3d& R_OB) {
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& p : element.core) box.extend(R_OB * p);
  return {box.min().array() - element.radius, box.max().array() + element.radius};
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

/// Along the longest edge and the face of the largest element, which suits flat and ruled surfaces.
Eigen::Matrix3d FrameOfLargest(std::span<const Item> items) {
  const auto size = [](const Item& item) {
    const Corners& c = item.element.core;
    return (c[1] - c[0]).cross(c[2] - c[0]).squaredNorm();
  };
  const Corners& c = std::ranges::max_element(items, {}, size)->element.core;
  std::array<Eigen::Vector3d, 3> edges = {c[1] - c[0], c[2] - c[1], c[0] - c[2]};
  std::ranges::sort(edges, {}, [](const Eigen::Vector3d& edge) { return edge.squaredNorm(); });
  return FrameAlong(edges[2], edges[0]);
}

Eigen::Matrix3d PrincipalFrame(std::span<const Item> items) {
  const Eigen::Vector3d origin = items.front().element.core[0];
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  double total = 0;
  for (const Item& item : items) {
    const Corners& c = item.element.core;
    // By area, so that finely meshed details do not tilt the box.
    const double weight = (c[1] - c[0]).cross(c[2] - c[0]).norm() + 1e-30;
    for (const Eigen::Vector3d& corner : c) {
      const Eigen::Vector3d p = corner - origin;
      sum += weight * p;
      moments += weight * p * p.transpose();
      total += weight;
    }
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(moments / total - (sum / total) * (sum / total).transpose());
  return FrameAlong(solver.eigenvectors().col(2), solver.eigenvectors().col(1));
}

Cluster Enclose(std::span<Item> items) {
  ThrowIfCancelled();
  const auto enclose = [&](const Eigen::Matrix3d& R_BO) {
    Cluster cluster{items, R_BO, {}};
    const Eigen::Matrix3d R_OB = R_BO.transpose();
    for (const Item& item : items) cluster.extent_O.extend(Extent(item.element, R_OB));
    return cluster;
  };
  Cluster flat = enclose(FrameOfLargest(items));
  if (items.size() == 1) return flat;
  Cluster principal = enclose(PrincipalFrame(items));
  return Cost(principal.extent_O) < Cost(flat.extent_O) ? principal : flat;
}

/// Reorders the items and returns how many go to the first child, by the surface area heuristic.
std::size_t Split(const Cluster& cluster) {
  struct Bin {
    Eigen::AlignedBox3d extent;
    double count = 0;
    void Add(const Bin& other) {
      extent.extend(other.extent);
      count += other.count;
    }
  };
  const Eigen::Matrix3d R_OB = cluster.R_BO.transpose();
  const Eigen::Array3d scale = kBins / cluster.extent_O.sizes().array().max(1e-200);
  const auto bins_of = [&](const Eigen::AlignedBox3d& extent) -> Eigen::Array3i {
    const Eigen::Array3d place = (extent.center() - cluster.extent_O.min()).array() * scale;
    return place.max(0).min(kBins - 1).cast<int>();
  };
  std::array<std::array<Bin, kBins>, 3> bins;
  for (const Item& item : cluster.items) {
    const Eigen::AlignedBox3d extent = Extent(item.element, R_OB);
    const Eigen::Array3i bin = bins_of(extent);
    for (int axis = 0; axis < 3; ++axis) bins[axis][bin[axis]].Add({extent, 1});
  }

  double least = std::numeric_limits<double>::infinity();
  int best_axis = -1;
  int best_cut = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::array<Bin, kBins> above = bins[axis];
    for (int bin = kBins - 2; bin > 0; --bin) above[bin].Add(above[bin + 1]);
    Bin below;
    for (int cut = 1; cut < kBins; ++cut) {
      below.Add(bins[axis][cut - 1]);
      if (below.count == 0 || above[cut].count == 0) continue;
      // A search meets a surface along a curve, so its cost grows as the root of the count.
      const double cost = std::sqrt(below.count) * Cost(below.extent) +
                          std::sqrt(above[cut].count) * Cost(above[cut].extent);
      if (cost < least) std::tie(least, best_axis, best_cut) = std::tuple(cost, axis, cut);
    }
  }
  if (best_axis < 0) return cluster.items.size() / 2;
  const auto second = std::partition(
      cluster.items.begin(), cluster.items.end(),
      [&](const Item& item) { return bins_of(Extent(item.element, R_OB))[best_axis] < best_cut; });
  return second - cluster.items.begin();
}

std::vector<Cluster> Divide(const Cluster& whole) {
  std::vector<Cluster> pieces;
  if (whole.items.size() <= BoxNode::kWidth) {
    for (Item& item : whole.items) pieces.push_back(Enclose({&item, 1}));
    return pieces;
  }
  const auto priority = [](const Cluster& piece) {
    return piece.items.size() > 1 ? Cost(piece.extent_O) : -1;
  };
  for (pieces.push_back(whole); pieces.size() < BoxNode::kWidth;) {
    Cluster& largest = *std::ranges::max_element(pieces, {}, priority);
    const std::size_t count = Split(largest);
    const std::span<Item> items = largest.items;
    largest = Enclose(items.first(count));
    pieces.push_back(Enclose(items.subspan(count)));
  }
  return pieces;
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

/// Distinct corners, sorted. Empty if they are not listed.
using CornerList = std::vector<std::array<float, 3>>;

CornerList CornersOf(const Element& element, const Eigen::Vector3d& p_BCenter) {
  if (element.radius > 0) return {};
  CornerList corners;
  corners.reserve(element.core.size());
  for (const Eigen::Vector3d& p_B : element.core) {
    const Eigen::Vector3f p = (p_B - p_BCenter).cast<float>();
    corners.push_back({p.x(), p.y(), p.z()});
  }
  return corners;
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

/// Appends a node and those below it, and returns all of their corners.
CornerList AddNode(const std::vector<Cluster>& clusters, BoxTree& tree) {
  const std::size_t index = tree.nodes.size();
  BoxNode node{};
  node.center[0].fill(BoxNode::kFarAway);
  tree.nodes.push_back(node);
  CornerList all;
  bool lists_all = true;
  for (int lane = 0; lane < std::ssize(clusters); ++lane) {
    const Cluster& cluster = clusters[lane];
    StoreBox(cluster, tree.p_BCenter, node, lane);
    CornerList corners;
    if (cluster.items.size() == 1) {
      node.leaves |= 1U << lane;
      node.child[lane] = ~cluster.items[0].index;
      corners = CornersOf(cluster.items[0].element, tree.p_BCenter);
    } else {
      node.child[lane] = static_cast<std::int32_t>(tree.nodes.size());
      corners = AddNode(Divide(cluster), tree);
      node.corners[lane] = StoreCorners(corners, tree);
    }
    lists_all = lists_all && !corners.empty();
    all.insert(all.end(), corners.begin(), corners.end());
  }
  tree.nodes[index] = node;
  if (!lists_all) return {};
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (all.size() > CornerRun::kMostPacks * CornerPack::kSize) return {};
  return all;
}

}  // namespace

BoxTree BuildBoxTree(std::vector<Element> elements) {
  std::vector<Item> items;
  items.reserve(elements.size());
  for (const Element& element : elements)
    items.push_back({element, static_cast<int>(items.size())});
  const Cluster root = Enclose(items);
  BoxTree tree{{}, {}, root.R_BO * root.extent_O.center()};
  for (const Element& element : elements) {
    for (const Eigen::Vector3d& p : element.core) {
      tree.radius = std::max(tree.radius, (p - tree.p_BCenter).norm() + element.radius);
    }
  }
  AddNode({root}, tree);
  tree.nodes.shrink_to_fit();
  tree.corners.shrink_to_fit();
  tree.elements = std::move(elements);
  return tree;
}

}  // namespace nearmiss::exact
