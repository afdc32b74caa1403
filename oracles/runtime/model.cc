// SPDX-License-Identifier: MIT
#include "oracles/runtime/model.h"

#include <algorithm>
#include <map>

namespace nearmiss::runtime {
namespace {

Model::Body MakeBody(const Body& described, const Mechanism::Mount& mount) {
  Model::Body body;
  body.frame = mount.frame;
  if (described.model.empty()) return body;
  for (const Shape& shape : described.model) body.shapes.emplace_back(shape, mount.X_FB);
  std::ranges::stable_sort(body.shapes, {},
                           [](const Convex& shape) { return std::pair(shape.kind, shape.radius); });
  for (const Convex& shape : body.shapes) {
    if (shape.kind != Convex::Kind::kSphere) break;
    if (body.sphere_runs.empty() || body.sphere_runs.back().radius != shape.radius) {
      body.sphere_runs.push_back({shape.radius, {}});
    }
    body.sphere_runs.back().centers_F.emplace_back(shape.X_FG.translation());
    ++body.sphere_count;
  }
  body.bound_F = EnclosingCapsule(CoveringBalls(described.model, mount.X_FB));
  body.is_slender = body.bound_F.ball_radius > 2 * body.bound_F.radius;
  return body;
}

struct StillBody {
  int body;
  Eigen::AlignedBox3d extent_W;
};

Eigen::AlignedBox3d ExtentOf(const Model::Body& body) {
  Eigen::AlignedBox3d extent;
  for (const Convex& shape : body.shapes) {
    const Eigen::Vector3d half =
        (shape.X_FG.linear().cwiseAbs() * shape.half).array() + shape.radius;
    extent.extend(shape.X_FG.translation() - half).extend(shape.X_FG.translation() + half);
  }
  return extent;
}

void BuildStillTree(std::span<StillBody> bodies, std::vector<Model::StillNode>& tree) {
  Eigen::AlignedBox3d extent;
  Eigen::AlignedBox3d centers;
  for (const StillBody& body : bodies) {
    extent.extend(body.extent_W);
    centers.extend(body.extent_W.center());
  }
  const std::size_t node = tree.size();
  tree.push_back(
      {extent.center(), extent.sizes() / 2, bodies.size() == 1 ? bodies[0].body : kNone, 0});
  if (bodies.size() > 1) {
    Eigen::Index axis = 0;
    centers.sizes().maxCoeff(&axis);
    std::ranges::stable_sort(bodies, {},
                             [&](const StillBody& b) { return b.extent_W.center()[axis]; });
    BuildStillTree(bodies.first(bodies.size() / 2), tree);
    BuildStillTree(bodies.subspan(bodies.size() / 2), tree);
  }
  tree[node].next = static_cast<int>(tree.size());
}

/// The host is the still body if there is one, since then no pose needs inverting. Otherwise it is
/// the one with flat faces, whose frame the closed forms want, or the one with more shapes.
Model::Test MakeTest(const Model& model, int index, const Pair& pair) {
  const auto rank = [&](int body) {
    const Model::Body& b = model.bodies[body];
    return std::tuple(b.frame == 0, !std::ranges::all_of(b.shapes, &Convex::IsRound),
                      b.shapes.size());
  };
  const bool first = rank(pair.a) >= rank(pair.b);
  return {index, first ? pair.a : pair.b, first ? pair.b : pair.a, pair.margin, first};
}

void AddToMover(const Model& model, const Model::Test& test, int node, Model::Mover& mover) {
  mover.pairs[node] = test.pair;
  mover.widest_margin = std::max(mover.widest_margin, test.margin);
  const Mechanism::Allowance& allowance = model.mechanism.allowances[test.pair];
  const auto [still_row, moving_row] = test.host_is_first
                                           ? std::pair(allowance.row_a, allowance.row_b)
                                           : std::pair(allowance.row_b, allowance.row_a);
  // A body's later rows sum more steps.
  Mechanism::Allowance& widest = mover.widest_allowance;
  widest = {std::max(widest.constant, allowance.constant), std::max(widest.row_a, moving_row)};
  if (still_row != 0) mover.still_rows.push_back(still_row);
}

}  // namespace

Model::Model(const Cell& cell, bool envelope) : mechanism(cell, envelope) {
  std::vector<StillBody> still;
  for (int index = 0; index < std::ssize(cell.bodies); ++index) {
    const Body& body = bodies.emplace_back(MakeBody(cell.bodies[index], mechanism.mounts[index]));
    if (body.frame == 0 && !body.shapes.empty()) still.push_back({index, ExtentOf(body)});
  }
  if (!still.empty()) BuildStillTree(still, still_tree);
  std::map<int, int> node_of;
  for (int node = 0; node < std::ssize(still_tree); ++node) node_of[still_tree[node].body] = node;

  std::map<int, Mover> mover_of;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    const Test& test = tests.emplace_back(MakeTest(*this, index, pair));
    if (pair.excluded || bodies[pair.a].shapes.empty() || bodies[pair.b].shapes.empty()) continue;
    if (bodies[test.host].frame != 0) {
      moving_pairs.push_back(index);
      continue;
    }
    if (!mover_of.contains(test.guest)) {
      mover_of.emplace(test.guest, Mover{test.guest, std::vector(still_tree.size(), kNone)});
    }
    AddToMover(*this, test, node_of.at(test.host), mover_of.at(test.guest));
  }
  for (auto& [body, mover] : mover_of) movers.push_back(std::move(mover));
}

}  // namespace nearmiss::runtime
