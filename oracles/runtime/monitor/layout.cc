// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/layout.h"

#include <algorithm>

namespace nearmiss::runtime {
namespace {

std::vector<int> MovingBodies(const Cell& cell) {
  std::vector<int> movers;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (RigidRoot(cell, cell.bodies[body].link) != 0) movers.push_back(body);
  }
  return movers;
}

/// Adds pairs whose allowances are needed once bodies are added or change hands: each body with a
/// rigid anchor, and then each mover with each.
Cell WithAllowancePairs(Cell cell) {
  const std::vector<int> movers = MovingBodies(cell);
  const int anchor = static_cast<int>(cell.bodies.size());
  for (int body = 0; body < anchor; ++body) cell.pairs.push_back({body, anchor});
  if (std::ranges::count(PassiveJoints(cell), true) > 0) {
    for (const int a : movers) {
      for (const int b : movers) cell.pairs.push_back({a, b});
    }
  }
  cell.bodies.emplace_back();
  return cell;
}

void GiveShapes(std::span<const Shape> shapes, Layout::Part& part) {
  const Eigen::Isometry3d identity = Eigen::Isometry3d::Identity();
  for (const Shape& shape : shapes) part.shapes.emplace_back(shape, identity);
  if (!shapes.empty()) part.bound_B = EnclosingCapsule(CoveringBalls(shapes, identity));
  part.truth_B = part.bound_B;
}

Layout::Role RoleOf(const Body& body) {
  if (body.robot != kNone) return Layout::Role::kRobot;
  return body.kind == BodyKind::kPayload ? Layout::Role::kFreePayload : Layout::Role::kObstacle;
}

}  // namespace

Layout::Layout(const Cell& cell, MonitorSettings given)
    : settings(std::move(given)),
      joints(cell.joints),
      passive(PassiveJoints(cell)),
      robots(cell.robots.size()),
      first_spare(cell.bodies.size()),
      first_zone(first_spare + settings.max_obstacles),
      first_between(cell.pairs.size() + cell.bodies.size()),
      mechanism(WithAllowancePairs(cell), settings.envelope),
      depths(mechanism.frames.size()),
      movers(MovingBodies(cell)) {
  settings.drive.joints.resize(joints.size());
  for (std::size_t frame = 1; frame < depths.size(); ++frame) {
    depths[frame] = depths[mechanism.frames[frame].parent] + 1;
    deepest = std::max(deepest, depths[frame]);
  }
  for (const ClassSettings& checks : settings.classes) {
    widest_warning = std::max(widest_warning, checks.thresholds.warn);
  }
  for (const auto& [pair, rule] : settings.rules) {
    widest_warning = std::max(widest_warning, rule.warn);
  }
  AddParts(cell);
  HashStillParts();
  AddWatches(cell);
}

const Mechanism::Allowance& Layout::Between(int mover_a, int mover_b) const {
  return mechanism.allowances[first_between + mover_a * movers.size() + mover_b];
}

void Layout::AddParts(const Cell& cell) {
  for (std::size_t index = 0; index < cell.bodies.size(); ++index) {
    const Body& body = cell.bodies[index];
    Part& part = parts.emplace_back(Part{RoleOf(body), body.robot, mechanism.mounts[index]});
    GiveShapes(body.model, part);
    if (!body.truth.empty()) {
      part.truth_B = EnclosingCapsule(CoveringBalls(body.truth, Eigen::Isometry3d::Identity()));
    }
    robots = std::max<std::size_t>(robots, body.robot + 1);
    part.strain = settings.envelope ? cell.links[body.link].flex.strain : 0;
    for (const ActingError& acting : PoseErrorsOn(cell, body.link))
      part.pose_turn += settings.envelope ? acting.error->Most().turn : 0;
    part.allowance = mechanism.allowances[cell.pairs.size() + index];
    for (int i = 0; i < std::ssize(mechanism.flexing_bodies); ++i) {
      if (mechanism.flexing_bodies[i].steps.back().row == part.allowance.row_a) part.flexing = i;
    }
  }
  for (int i = 0; i < std::ssize(movers); ++i) parts[movers[i]].mover = i;
  const Shape placeholder{Sphere{}};
  while (parts.size() < first_zone) GiveShapes({&placeholder, 1}, parts.emplace_back());
  for (const Zone& zone : settings.zones) {
    GiveShapes({&zone.box_W, 1}, parts.emplace_back(Part{Role::kZone}));
  }
}

void Layout::HashStillParts() {
  std::vector<SpatialHash::Item> items;
  for (std::size_t index = 0; index < first_spare; ++index) {
    Part& part = parts[index];
    part.is_hashed = part.mover == kNone && part.flexing == kNone && !part.shapes.empty();
    if (!part.is_hashed) continue;
    Eigen::AlignedBox3d box;
    for (const Convex& shape : part.shapes) {
      const Eigen::Isometry3d X_WG = part.mount.X_FB * shape.X_FG;
      const Eigen::Vector3d half = (X_WG.linear().cwiseAbs() * shape.half).array() + shape.radius;
      box.extend(X_WG.translation() - half).extend(X_WG.translation() + half);
    }
    items.push_back({static_cast<int>(index), box});
    widest_still_allowance = std::max(widest_still_allowance, part.allowance.constant);
  }
  hash = SpatialHash(std::move(items), settings.hash_cell);
}

void Layout::AddWatch(const Watch& watch) {
  Part& a = parts[watch.a];
  Part& b = parts[watch.b];
  if (a.shapes.empty() || b.shapes.empty()) return;
  const int index = static_cast<int>(watches.size());
  watches.push_back(watch);
  a.watches.push_back(index);
  b.watches.push_back(index);
  if (a.mover != kNone && b.mover != kNone) moving_watches.push_back(index);
  if (a.mover != kNone && b.is_hashed) still_watches[a.mover][watch.b] = index;
  if (b.mover != kNone && a.is_hashed) still_watches[b.mover][watch.a] = index;
  widest_still_allowance = std::max(widest_still_allowance, watch.deflection.value_or(0));
}

void Layout::AddWatches(const Cell& cell) {
  still_watches.assign(movers.size(), std::vector(first_spare, kNone));
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    if (pair.excluded) continue;
    AddWatch({pair.a, pair.b, index, settings.envelope ? pair.deflection : std::nullopt});
  }
  for (int added = static_cast<int>(first_spare); added < std::ssize(parts); ++added) {
    for (const int mover : movers) AddWatch({mover, added});
  }
}

}  // namespace nearmiss::runtime
