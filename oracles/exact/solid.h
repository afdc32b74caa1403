#pragma once

#include <span>
#include <vector>

#include "model/cell/shape.h"
#include "oracles/exact/box_tree.h"
#include "oracles/exact/cgal/place_vertex.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss::exact {

/// A body's shapes in its frame B, ready for exact queries. Immutable, so threads may share it.
struct Solid {
  /// `shapes` is not empty.
  Solid(std::span<const Shape> shapes, double cylinder_tolerance);

  /// A closed component whose inside counts.
  struct Shell {
    Eigen::AlignedBox3d extent_B;
    bool oriented = false;
  };

  /// A connected set of elements. If it meets no surface of another body, then it lies wholly
  /// inside or wholly outside each of that body's shells.
  struct Piece {
    std::array<Eigen::Vector3d, 6> extremes_B;  ///< Its vertices furthest along each axis.
  };

  [[nodiscard]] Element Placed(int element, const Eigen::Isometry3d& X_WB) const {
    const Element& e = tree.elements[element];
    return {
        {PlaceVertex(X_WB, e.core[0]), PlaceVertex(X_WB, e.core[1]), PlaceVertex(X_WB, e.core[2])},
        e.radius};
  }

  std::vector<int> shell_of;  ///< For each element; kNone if it is in no shell.
  std::vector<Shell> shells;
  Eigen::AlignedBox3d shells_extent_B;
  std::vector<Piece> pieces;
  BoxTree tree;
};

/// A solid and where it is.
struct PlacedSolid {
  const Solid& solid;
  const Eigen::Isometry3d& X_WB;
};

}  // namespace nearmiss::exact
