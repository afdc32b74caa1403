#include "model/geometry/mesh.h"
#include "tests/bench/peers.h"

namespace nearmiss::bench {

PeerCell TrueShapes(const Cell& cell, double cylinder_tolerance) {
  PeerCell peer{{}, cell.pairs};
  for (const Body& body : cell.bodies) {
    PeerBody& merged = peer.bodies.emplace_back();
    merged.link = body.link;
    for (const Shape& shape : body.truth) {
      const auto mesh = Triangles(shape.geometry, cylinder_tolerance);
      if (!mesh) {
        merged.primitives.push_back(shape);
        continue;
      }
      const int first = static_cast<int>(merged.mesh.vertices.size());
      for (const Eigen::Vector3d& p : mesh->vertices)
        merged.mesh.vertices.push_back(shape.X_BG * p);
      for (const auto& [a, b, c] : mesh->triangles)
        merged.mesh.triangles.push_back({first + a, first + b, first + c});
    }
  }
  return peer;
}

PeerCell ModelShapes(const Cell& cell) {
  PeerCell peer;
  for (const Body& body : cell.bodies) peer.bodies.push_back({body.link, {}, body.model});
  for (const Pair& pair : cell.pairs) {
    if (!pair.excluded) peer.pairs.push_back(pair);
  }
  return peer;
}

}  // namespace nearmiss::bench
