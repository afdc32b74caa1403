#pragma once

#include <Eigen/Geometry>
#include <memory>
#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss::bench {

/// Every link's pose. The peers get these ready-made, so kinematics counts only against us.
using Poses = std::vector<Eigen::Isometry3d>;

/// A body as the peers take it: its triangles in one mesh, and the shapes that stay primitives.
struct PeerBody {
  int link = 0;
  TriangleMesh mesh;
  std::vector<Shape> primitives;
};

struct PeerCell {
  std::vector<PeerBody> bodies;
  std::vector<Pair> pairs;
};

/// The truth, with every pair. Only spheres and capsules stay primitives.
[[nodiscard]] PeerCell TrueShapes(const Cell& cell, double cylinder_tolerance);
/// The model, with the pairs that the checker checks. Meshes stay apart, as convex hulls.
[[nodiscard]] PeerCell ModelShapes(const Cell& cell);

/// FCL at its best: objects built once, pairs pruned by boxes and taken nearest first, and the
/// least distance carried from one to the next.
class FclPeer {
 public:
  explicit FclPeer(const PeerCell& cell);
  ~FclPeer();

  /// Ends at the first contact. Whether asking for contact first pays depends on the cell.
  [[nodiscard]] double LeastDistance(const Poses& X_WL, double cap, bool collide_first);
  /// The pairs in contact, in order.
  [[nodiscard]] const std::vector<int>& Contacts(const Poses& X_WL);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// CGAL's Rigid_triangle_mesh_collision_detection at its best: one tree for each body, built once,
/// and only the cell's pairs, pruned by boxes. It knows no primitives, and leaves them out.
class CgalPeer {
 public:
  explicit CgalPeer(const PeerCell& cell);
  ~CgalPeer();

  [[nodiscard]] const std::vector<int>& Contacts(const Poses& X_WL);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// The world's box around a placed box.
[[nodiscard]] inline Eigen::AlignedBox3d PlaceBox(const Eigen::Isometry3d& X_WG,
                                                  const Eigen::AlignedBox3d& box_G) {
  const Eigen::Vector3d center = X_WG * box_G.center();
  const Eigen::Vector3d half = X_WG.linear().cwiseAbs() * (box_G.sizes() / 2);
  return {center - half, center + half};
}

}  // namespace nearmiss::bench
