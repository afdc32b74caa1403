#include "oracles/exact/exact_cell.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/exact/cgal/plain_shapes.h"
#include "oracles/exact/interior.h"
#include "oracles/exact/pair_grid.h"

namespace nearmiss::exact {
namespace {

bool NeedsReach(const Cell& cell, const Body& body) {
  for (int link = body.link; link != kNone; link = cell.links[link].parent) {
    const Flex& flex = cell.links[link].flex;
    if (flex.play > 0 || flex.compliance > 0 || flex.strain > 0 || flex.boom) return true;
    if (!flex.pose_errors.empty()) return true;
  }
  return false;
}

void BuildSolids(ExactCell& exact_cell) {
  const std::vector<Body>& bodies = exact_cell.cell.bodies;
  std::vector<std::size_t> originals;
  originals.reserve(bodies.size());
  for (const Body& body : bodies) {
    const auto has_same_truth = [&](const Body& other) {
      return other.truth == body.truth &&
             NeedsReach(exact_cell.cell, other) == NeedsReach(exact_cell.cell, body);
    };
    originals.push_back(std::ranges::find_if(bodies, has_same_truth) - bodies.begin());
  }
  exact_cell.solids.resize(bodies.size());
  exact_cell.interiors.resize(bodies.size());
  exact_cell.reaches.resize(bodies.size());
  ParallelFor(bodies.size(), [&](std::size_t body) {
    if (originals[body] != body || bodies[body].truth.empty()) return;
    exact_cell.solids[body] =
        std::make_shared<Solid>(bodies[body].truth, exact_cell.cylinder_tolerance);
    exact_cell.interiors[body] = std::make_shared<Interior>(*exact_cell.solids[body]);
    if (NeedsReach(exact_cell.cell, bodies[body])) {
      exact_cell.reaches[body] = std::make_shared<Reach>(*exact_cell.solids[body]);
    }
  });
  ThrowIfCancelled();
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    exact_cell.solids[body] = exact_cell.solids[originals[body]];
    exact_cell.interiors[body] = exact_cell.interiors[originals[body]];
    exact_cell.reaches[body] = exact_cell.reaches[originals[body]];
    exact_cell.plain_shapes.push_back(
        originals[body] == body
            ? std::make_shared<PlainShapes>(bodies[body].truth, exact_cell.cylinder_tolerance)
            : exact_cell.plain_shapes[originals[body]]);
  }
}

Element BallAround(const Solid& solid, const Eigen::Isometry3d& X_AB) {
  const Eigen::Vector3d center = X_AB * solid.tree.p_BCenter;
  return {{center, center, center}, solid.tree.radius};
}

void BuildBroadPhase(ExactCell& exact_cell) {
  const Cell& cell = exact_cell.cell;
  std::vector<Eigen::Isometry3d> X_WL;
  PlaceLinks(cell, ZeroPose(cell), X_WL);
  std::vector<Element> balls;
  std::vector<int> slots(cell.bodies.size(), kNone);  // In `still_bodies` or `movers`.
  const auto is_still = [&](int body) { return RigidRoot(cell, cell.bodies[body].link) == 0; };
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (!exact_cell.solids[body] || !is_still(body)) continue;
    slots[body] = static_cast<int>(balls.size());
    exact_cell.still_bodies.push_back(body);
    balls.push_back(BallAround(*exact_cell.solids[body], X_WL[cell.bodies[body].link]));
  }
  if (!balls.empty()) exact_cell.still_tree = BuildBoxTree(balls);

  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    if (is_still(pair.a) == is_still(pair.b)) {
      exact_cell.moving_pairs.push_back(index);
      continue;
    }
    const auto [still, moving] =
        is_still(pair.a) ? std::pair(pair.a, pair.b) : std::pair(pair.b, pair.a);
    if (slots[moving] == kNone) {
      slots[moving] = static_cast<int>(exact_cell.movers.size());
      const Element ball = BallAround(*exact_cell.solids[moving], Eigen::Isometry3d::Identity());
      exact_cell.movers.push_back({moving, BuildBoxTree({ball}), std::vector(balls.size(), kNone)});
    }
    ExactCell::Mover& mover = exact_cell.movers[slots[moving]];
    mover.pairs[slots[still]] = index;
    mover.widest_clearance = std::max(mover.widest_clearance, pair.clearance);
    mover.widest_override = std::max(mover.widest_override, pair.deflection.value_or(0));
  }
}

}  // namespace

ExactCell::ExactCell(Cell described, double tessellation_tolerance)
    : cell(std::move(described)), cylinder_tolerance(tessellation_tolerance) {
  BeginStep("Building the oracle's trees");
  BuildSolids(*this);
  BuildBroadPhase(*this);
  grids = PairGrid::ForPairs(cell, solids);
}

ExactCell::ExactCell(const ExactCell& other, std::vector<Pair> pairs)
    : cell(other.cell),
      cylinder_tolerance(other.cylinder_tolerance),
      solids(other.solids),
      interiors(other.interiors),
      reaches(other.reaches),
      plain_shapes(other.plain_shapes) {
  cell.pairs = std::move(pairs);
  BuildBroadPhase(*this);
  grids = PairGrid::ForPairs(cell, solids);
}

}  // namespace nearmiss::exact
