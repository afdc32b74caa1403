#pragma once

#include <memory>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/exact/reach.h"
#include "oracles/exact/solid.h"

namespace nearmiss::exact {

class Interior;
class PairGrid;
class PlainShapes;

/// A cell's true shapes, prepared for the oracle. Immutable, so threads may share it.
struct ExactCell {
  /// Bodies with equal shapes share one solid. A body without shapes must be in no pair.
  ExactCell(Cell described, double tessellation_tolerance);
  /// The same bodies in other pairs.
  ExactCell(const ExactCell& other, std::vector<Pair> pairs);

  Cell cell;
  double cylinder_tolerance;
  std::vector<std::shared_ptr<const Solid>> solids;        ///< For each body.
  std::vector<std::shared_ptr<const Interior>> interiors;  ///< For each body.
  std::vector<std::shared_ptr<const Reach>> reaches;       ///< For each body whose δ needs one.
  std::vector<std::shared_ptr<const PlainShapes>> plain_shapes;  ///< For each body; the auditor's.
  std::vector<std::shared_ptr<const PairGrid>> grids;            ///< For each pair; most are null.

  /// Pairs of two moving bodies.
  std::vector<int> moving_pairs;

  /// The bodies that never move, and a tree of the balls around them, in the world's frame.
  std::vector<int> still_bodies;
  BoxTree still_tree;

  /// A moving body, as one ball, and its pair with each of `still_bodies`, or kNone.
  struct Mover {
    int body;
    BoxTree ball;
    std::vector<int> pairs;
    double widest_clearance = 0;
    double widest_override = 0;  ///< Of δ.
  };
  std::vector<Mover> movers;
};

}  // namespace nearmiss::exact
