#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Rigid_triangle_mesh_collision_detection.h>
#include <CGAL/Surface_mesh.h>

#include <deque>

#include "tests/bench/peers.h"

namespace nearmiss::bench {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Surface = CGAL::Surface_mesh<Kernel::Point_3>;
using Detector = CGAL::Rigid_triangle_mesh_collision_detection<Surface>;

Kernel::Aff_transformation_3 Convert(const Eigen::Isometry3d& X) {
  return {X(0, 0), X(0, 1), X(0, 2), X(0, 3), X(1, 0), X(1, 1),
          X(1, 2), X(1, 3), X(2, 0), X(2, 1), X(2, 2), X(2, 3)};
}

struct Solid {
  /// Each triangle gets its own vertices, since real meshes are no manifolds. Those without area
  /// would break CGAL's preconditions.
  explicit Solid(const PeerBody& body) : link(body.link) {
    for (const Triangle& triangle : body.mesh.triangles) {
      std::array<Kernel::Point_3, 3> p;
      for (int i = 0; i < 3; ++i) {
        const Eigen::Vector3d& vertex = body.mesh.vertices[triangle[i]];
        p[i] = {vertex.x(), vertex.y(), vertex.z()};
        extent_L.extend(vertex);
      }
      if (CGAL::collinear(p[0], p[1], p[2])) continue;
      surface.add_face(surface.add_vertex(p[0]), surface.add_vertex(p[1]),
                       surface.add_vertex(p[2]));
    }
    tree.insert(faces(surface).first, faces(surface).second, surface);
    if (!tree.empty()) tree.build();
  }

  int link;
  Eigen::AlignedBox3d extent_L;
  Eigen::AlignedBox3d extent_W;
  Surface surface;
  Detector::AABB_tree tree;
};

}  // namespace

struct CgalPeer::Impl {
  std::deque<Solid> bodies;
  std::vector<Pair> pairs;
  std::deque<Detector> detectors;  ///< One for each pair, so that no allowed pair is tested.
  std::vector<int> contacts;
};

CgalPeer::CgalPeer(const PeerCell& cell) : impl_(std::make_unique<Impl>()) {
  impl_->pairs = cell.pairs;
  for (const PeerBody& body : cell.bodies) impl_->bodies.emplace_back(body);
  for (const Pair& pair : cell.pairs) {
    Detector& detector = impl_->detectors.emplace_back();
    for (const int index : {pair.a, pair.b}) {
      const Solid& body = impl_->bodies[index];
      if (!body.tree.empty()) detector.add_mesh(body.tree, body.surface);
    }
  }
}

CgalPeer::~CgalPeer() = default;

const std::vector<int>& CgalPeer::Contacts(const Poses& X_WL) {
  for (Solid& body : impl_->bodies) body.extent_W = PlaceBox(X_WL[body.link], body.extent_L);
  impl_->contacts.clear();
  for (int index = 0; index < std::ssize(impl_->pairs); ++index) {
    const Solid& a = impl_->bodies[impl_->pairs[index].a];
    const Solid& b = impl_->bodies[impl_->pairs[index].b];
    if (a.tree.empty() || b.tree.empty() || !a.extent_W.intersects(b.extent_W)) continue;
    Detector& detector = impl_->detectors[index];
    detector.set_transformation(0, Convert(X_WL[a.link]));
    detector.set_transformation(1, Convert(X_WL[b.link]));
    if (!detector.get_all_intersections(0).empty()) impl_->contacts.push_back(index);
  }
  return impl_->contacts;
}

}  // namespace nearmiss::bench
