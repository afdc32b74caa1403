#include "tests/bench/variants.h"

#include <algorithm>

#include "model/geometry/mesh.h"
#include "oracles/exact/kinematics.h"
#include "samplers/random_stream.h"

namespace nearmiss::bench {
namespace {

TriangleMesh Subdivide(const TriangleMesh& mesh) {
  TriangleMesh fine;
  const auto add = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b,
                       const Eigen::Vector3d& c) {
    const int first = static_cast<int>(fine.vertices.size());
    fine.vertices.insert(fine.vertices.end(), {a, b, c});
    fine.triangles.push_back({first, first + 1, first + 2});
  };
  for (const Triangle& triangle : mesh.triangles) {
    // Neighbours compute the points of a shared edge from the same two terms, so they weld.
    const auto at = [&](int i, int j) -> Eigen::Vector3d {
      return ((3 - i - j) * mesh.vertices[triangle[0]] + i * mesh.vertices[triangle[1]] +
              j * mesh.vertices[triangle[2]]) /
             3;
    };
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; i + j < 3; ++j) {
        add(at(i, j), at(i + 1, j), at(i, j + 1));
        if (i + j == 1) add(at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
      }
    }
    const Eigen::Vector3d center = (at(1, 0) + at(1, 1) + at(0, 1)) / 3;
    add(at(1, 0), at(1, 1), center);
    add(at(1, 1), at(0, 1), center);
    add(at(0, 1), at(1, 0), center);
  }
  return Weld(fine);
}

/// A box around the places that the links visit.
Eigen::AlignedBox3d Workspace(const Cell& cell) {
  Eigen::AlignedBox3d workspace;
  std::vector<Eigen::Isometry3d> X_WL;
  std::vector<double> q;
  for (int sample = 0; sample < 1000; ++sample) {
    RandomStream(1, 0, sample).Draw(cell.joints, q);
    exact::PlaceLinks(cell, q, X_WL);
    for (const Body& body : cell.bodies) {
      if (RigidRoot(cell, body.link) != 0) workspace.extend(X_WL[body.link].translation());
    }
  }
  return workspace;
}

}  // namespace

Cell WithoutDeflection(Cell cell) {
  for (Link& link : cell.links) link.flex = {};
  for (Body& body : cell.bodies) body.fixed_deflection = 0;
  for (Pair& pair : cell.pairs) {
    pair.deflection.reset();
    pair.clearance = 0;
  }
  return cell;
}

Cell Subdivided(Cell cell, double cylinder_tolerance) {
  std::vector<std::pair<Geometry, Geometry>> done;  // Equal shapes stay equal.
  for (Body& body : cell.bodies) {
    for (Shape& shape : body.truth) {
      const auto mesh = Triangles(shape.geometry, cylinder_tolerance);
      if (!mesh) continue;
      auto found = std::ranges::find(done, shape.geometry, &std::pair<Geometry, Geometry>::first);
      if (found == done.end()) {
        const Mesh fine{std::make_shared<TriangleMesh>(Subdivide(*mesh)), "",
                        IsSolid(shape.geometry)};
        found = done.emplace(done.end(), shape.geometry, fine);
      }
      shape.geometry = found->second;
    }
  }
  return cell;
}

Cell WithObstacles(Cell cell, int near, int far) {
  const Eigen::AlignedBox3d workspace = Workspace(cell);
  const int robot_bodies = static_cast<int>(cell.bodies.size());
  const double margin = cell.pairs.empty() ? 0 : cell.pairs.front().margin;
  for (int obstacle = 0; obstacle < near + far; ++obstacle) {
    RandomStream random(2, 0, obstacle);
    Eigen::Vector3d offset;
    for (double& share : offset) share = random.Next() - 0.5;
    if (obstacle >= near) offset *= (1 + 4 * random.Next()) / offset.lpNorm<Eigen::Infinity>();
    Link& link = cell.links.emplace_back();
    link.parent = 0;
    link.X_PJ.translation() = workspace.center() + offset.cwiseProduct(workspace.sizes());
    const std::vector<Shape> box = {
        {Box{Eigen::Vector3d::Constant(workspace.sizes().minCoeff() / 20)}}};
    for (int body = 0; body < robot_bodies; ++body) {
      if (RigidRoot(cell, cell.bodies[body].link) == 0) continue;
      cell.pairs.push_back({body, static_cast<int>(cell.bodies.size()), false, margin});
    }
    cell.bodies.push_back({"box" + std::to_string(obstacle), BodyKind::kObstacle,
                           static_cast<int>(cell.links.size()) - 1, kNone, box, box});
  }
  std::ranges::sort(cell.pairs, {}, [](const Pair& pair) { return std::pair(pair.a, pair.b); });
  return cell;
}

Cell WithoutModels(Cell cell) {
  for (Body& body : cell.bodies) {
    body.fitted = body.fitted || body.robot != kNone;
    if (body.fitted) body.model.clear();
  }
  return cell;
}

}  // namespace nearmiss::bench
