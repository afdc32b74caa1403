// SPDX-License-Identifier: MIT
#include "oracles/runtime/model.h"

#include <algorithm>
#include <map>

#include "oracles/api/reading.h"

namespace nearmiss::runtime {
namespace {

using Hulls = std::map<const TriangleMesh*, HullSupport>;

/// Puts bound number `index` at the end of the packs.
void AppendBound(std::size_t index, const Eigen::Vector3d& center, const Eigen::Vector3d& half,
                 double radius, std::vector<Model::BoundPack>& packs) {
  const std::size_t lane = index % Pack::kSize;
  if (lane == 0) packs.emplace_back().radius.fill(-kInfinity);
  for (int axis = 0; axis < 3; ++axis) {
    packs.back().center[axis][lane] = center[axis];
    packs.back().half[axis][lane] = half[axis];
  }
  packs.back().radius[lane] = radius;
}

Convex MakeConvex(const Shape& shape, const Eigen::Isometry3d& X_FB, Hulls& hulls) {
  const auto* mesh = std::get_if<Mesh>(&shape.geometry);
  if (mesh == nullptr) return {shape, X_FB};
  Convex convex(shape, X_FB, hulls[mesh->data.get()]);
  hulls[mesh->data.get()] = convex.hull;
  return convex;
}

Model::Body MakeBody(const Body& described, const Mechanism::Mount& mount, Hulls& hulls) {
  Model::Body body;
  body.frame = mount.frame;
  if (described.model.empty()) return body;
  for (const Shape& shape : described.model) {
    body.shapes.push_back(MakeConvex(shape, mount.X_FB, hulls));
  }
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
  for (std::size_t i = 0; i < body.shapes.size(); ++i) {
    const CapsuleBound& bound = body.shapes[i].bound_F;
    AppendBound(i, bound.center, bound.half, bound.radius, body.shape_bounds_F);
    body.shape_bounds_F.back().ball_radius[i % Pack::kSize] = bound.ball_radius;
    body.shape_bounds_F.back().inverse_half_sq[i % Pack::kSize] = body.shapes[i].inverse_half_sq;
  }
  body.bound_F = EnclosingCapsule(SnugCoveringBalls(described.model, mount.X_FB));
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

void BuildStillLevels(Model& model) {
  std::vector<Eigen::AlignedBox3d> boxes;
  for (int index = 0; index < std::ssize(model.still_tree); ++index) {
    const Model::StillNode& node = model.still_tree[index];
    if (node.body == kNone) continue;
    model.still_leaves.push_back(index);
    boxes.emplace_back(node.center_W - node.half, node.center_W + node.half);
  }
  while (!boxes.empty()) {
    std::vector<Model::BoundPack>& level = model.still_levels.emplace_back();
    std::vector<Eigen::AlignedBox3d> around((boxes.size() + Pack::kSize - 1) / Pack::kSize);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      AppendBound(i, boxes[i].center(), boxes[i].sizes() / 2, 0, level);
      around[i / Pack::kSize].extend(boxes[i]);
    }
    if (around.size() == 1) return;
    boxes = std::move(around);
  }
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

void PackMovingPairs(const Cell& cell, Model& model) {
  std::map<std::pair<int, int>, Model::PairPack> packs;
  for (const int index : model.moving_pairs) {
    const Pair& pair = cell.pairs[index];
    const Mechanism::Allowance& allowance = model.mechanism.allowances[index];
    for (const auto& [body, row] :
         {std::pair(pair.a, allowance.row_a), {pair.b, allowance.row_b}}) {
      model.bodies[body].widest_row = std::max(model.bodies[body].widest_row, row);
    }
    const int run = pair.b / static_cast<int>(Pack::kSize);
    Model::PairPack& pack =
        packs.try_emplace({pair.a, run}, Model::PairPack{pair.a, run}).first->second;
    pack.lanes |= 1U << pair.b % Pack::kSize;
    pack.pairs[pair.b % Pack::kSize] = index;
    pack.widest_margin = std::max(pack.widest_margin, pair.margin);
    pack.widest_constant = std::max(pack.widest_constant, allowance.constant);
  }
  model.pair_packs.reserve(packs.size());
  for (const auto& [key, pack] : packs) model.pair_packs.push_back(pack);
}

}  // namespace

Model::Model(const Cell& cell, bool envelope) : mechanism(cell, envelope) {
  std::vector<StillBody> still;
  Hulls hulls;
  for (int index = 0; index < std::ssize(cell.bodies); ++index) {
    const Body& body =
        bodies.emplace_back(MakeBody(cell.bodies[index], mechanism.mounts[index], hulls));
    if (body.frame == 0 && !body.shapes.empty()) still.push_back({index, ExtentOf(body)});
  }
  if (!still.empty()) BuildStillTree(still, still_tree);
  BuildStillLevels(*this);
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
  PackMovingPairs(cell, *this);
}

}  // namespace nearmiss::runtime
