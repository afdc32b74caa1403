#include <algorithm>

#include "oracles/external/fcl_geometry.h"
#include "tests/bench/peers.h"

namespace nearmiss::bench {

struct FclPeer::Impl {
  struct Body {
    int link;
    std::vector<Eigen::Isometry3d> X_LG;
    std::vector<external::FclShape> parts;
    Eigen::AlignedBox3d extent_W;
  };

  void Place(const Poses& X_WL) {
    for (Body& body : bodies) {
      body.extent_W.setEmpty();
      for (std::size_t i = 0; i < body.parts.size(); ++i) {
        body.parts[i].Place(X_WL[body.link] * body.X_LG[i]);
        body.extent_W.extend(body.parts[i].extent_W());
      }
    }
  }

  [[nodiscard]] bool InContact(const Pair& pair) const {
    for (const external::FclShape& a : bodies[pair.a].parts) {
      if (!a.extent_W().intersects(bodies[pair.b].extent_W)) continue;
      for (const external::FclShape& b : bodies[pair.b].parts) {
        if (a.extent_W().intersects(b.extent_W()) && a.Collides(b)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] double Distance(const Pair& pair, double least) const {
    for (const external::FclShape& a : bodies[pair.a].parts) {
      if (a.extent_W().squaredExteriorDistance(bodies[pair.b].extent_W) >= least * least) continue;
      for (const external::FclShape& b : bodies[pair.b].parts) {
        if (a.extent_W().squaredExteriorDistance(b.extent_W()) < least * least)
          least = a.Distance(b, least);
      }
    }
    return least;
  }

  std::vector<Body> bodies;
  std::vector<Pair> pairs;
  std::vector<std::pair<double, int>> near;
  std::vector<int> contacts;
};

FclPeer::FclPeer(const PeerCell& cell) : impl_(std::make_unique<Impl>()) {
  impl_->pairs = cell.pairs;
  for (const PeerBody& described : cell.bodies) {
    Impl::Body& body = impl_->bodies.emplace_back(Impl::Body{described.link, {}, {}, {}});
    if (!described.mesh.triangles.empty()) {
      body.X_LG.push_back(Eigen::Isometry3d::Identity());
      body.parts.emplace_back(Mesh{std::make_shared<TriangleMesh>(described.mesh), ""});
    }
    for (const Shape& shape : described.primitives) {
      body.X_LG.push_back(shape.X_BG);
      body.parts.emplace_back(shape.geometry, true);
    }
  }
}

FclPeer::~FclPeer() = default;

double FclPeer::LeastDistance(const Poses& X_WL, double cap, bool collide_first) {
  impl_->Place(X_WL);
  impl_->near.clear();
  for (int index = 0; index < std::ssize(impl_->pairs); ++index) {
    const Pair& pair = impl_->pairs[index];
    const double gap_sq =
        impl_->bodies[pair.a].extent_W.squaredExteriorDistance(impl_->bodies[pair.b].extent_W);
    if (gap_sq >= cap * cap) continue;
    if (collide_first && gap_sq == 0 && impl_->InContact(pair)) return 0;
    impl_->near.emplace_back(gap_sq, index);
  }
  std::ranges::sort(impl_->near);
  double least = cap;
  for (const auto& [gap_sq, index] : impl_->near) {
    if (gap_sq >= least * least) break;
    least = impl_->Distance(impl_->pairs[index], least);
  }
  return least;
}

const std::vector<int>& FclPeer::Contacts(const Poses& X_WL) {
  impl_->Place(X_WL);
  impl_->contacts.clear();
  for (int index = 0; index < std::ssize(impl_->pairs); ++index) {
    const Pair& pair = impl_->pairs[index];
    if (impl_->bodies[pair.a].extent_W.intersects(impl_->bodies[pair.b].extent_W) &&
        impl_->InContact(pair)) {
      impl_->contacts.push_back(index);
    }
  }
  return impl_->contacts;
}

}  // namespace nearmiss::bench
