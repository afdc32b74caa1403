// SPDX-License-Identifier: MIT
#pragma once

#include <vector>

#include "oracles/runtime/convex.h"
#include "oracles/runtime/mechanism.h"

namespace nearmiss::runtime {

/// A cell's model, arranged for the vector kernels. Immutable, so threads may share it.
struct Model {
  Model(const Cell& cell, bool envelope);

  /// Capsules or boxes side by side. A spare lane has a radius of minus infinity.
  struct BoundPack {
    std::array<Pack, 3> center{};
    std::array<Pack, 3> half{};
    Pack radius{};
    Pack ball_radius{};
    Pack inverse_half_sq{};
  };

  struct Body {
    int frame = 0;
    std::vector<Convex> shapes;  ///< Spheres first, by radius.
    CapsuleBound bound_F;
    /// The spheres again, packed. A run of equal radii takes one square root.
    struct SphereRun {
      double radius;
      std::vector<Eigen::Vector3d> centers_F;
    };
    std::vector<SphereRun> sphere_runs;
    std::size_t sphere_count = 0;
    /// Whether its capsule is so much tighter than its ball that it is worth testing.
    bool is_slender = false;
    std::vector<BoundPack> shape_bounds_F;  ///< Each shape's capsule.
    int widest_row = 0;                     ///< Of its share in the allowance of any moving pair.
  };

  /// A pair as the kernels test it: they work in the frame of body `host`, and transform the other
  /// body, `guest`, into it.
  struct Test {
    int pair;
    int host;
    int guest;
    double margin;
    bool host_is_first;  ///< In the cell's pair.
  };

  /// A box around the still bodies below it. An inner node's first child follows it.
  struct StillNode {
    Eigen::Vector3d center_W;
    Eigen::Vector3d half;
    int body;  ///< kNone for an inner node.
    int next;  ///< The first node that is not below this one.
  };

  /// A moving body, and what its pairs with the still ones need at most.
  struct Mover {
    int body;
    std::vector<int> pairs;  ///< For each node of the tree; kNone if it is inner or not checked.
    double widest_margin = 0;
    Mechanism::Allowance widest_allowance = {};
    std::vector<int> still_rows = {};  ///< Rows of still bodies that flex.
  };

  /// A moving body's checked pairs with a run of others, which starts at `pack` * Pack::kSize.
  struct PairPack {
    int body;
    int pack;
    unsigned lanes = 0;  ///< A bit for each of `pairs` that is set.
    std::array<int, Pack::kSize> pairs = {};
    double widest_margin = 0;
    double widest_constant = 0;  ///< Of an allowance.
  };

  Mechanism mechanism;
  std::vector<Body> bodies;
  std::vector<Test> tests;        ///< For each pair.
  std::vector<int> moving_pairs;  ///< Checked, with both bodies moving.
  std::vector<StillNode> still_tree;
  std::vector<Mover> movers;
  /// The still bodies' boxes again, for one configuration at a time. Box i of the first level is
  /// node `still_leaves[i]`, box i of each further one holds pack i of the level before, and the
  /// last level is one pack.
  std::vector<std::vector<BoundPack>> still_levels;
  std::vector<int> still_leaves;
  std::vector<PairPack> pair_packs;  ///< The moving pairs again, likewise.
};

}  // namespace nearmiss::runtime
