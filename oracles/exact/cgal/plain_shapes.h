#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss::exact {

/// A body's shapes in its frame B, as the auditor keeps them from one audit to the next. They are
/// laid out at their first use, since a run may never need them. Threads may share an instance.
class PlainShapes {
 public:
  /// A connected set of facets, or the axis of a sphere or capsule.
  struct Piece {
    int shape = 0;
    int first_vertex = 0;
    double radius = 0;
    bool filled = false;
    bool oriented = false;
  };

  struct Facet {
    Triangle corners;
    int piece;
  };

  /// The points `center + axes * t` with |t| at most `half`, entry by entry.
  struct Block {
    Eigen::Vector3d center;
    Eigen::Matrix3d axes;
    Eigen::Vector3d half;
  };

  /// A block that holds a run of facets, radii included. Its two halves are nodes too.
  struct Node {
    Block block;
    int first = 0;
    int count = 0;
    int halves = 0;  ///< The first of the two, which are neighbours; 0 in a leaf.
  };

  struct Layout {
    std::vector<Eigen::Vector3d> vertices;
    std::vector<Facet> facets;
    std::vector<Piece> pieces;
    std::vector<Node> nodes;  ///< The root is first. Empty if there are no facets.
    double extent = 0;        ///< Nothing lies further from B's origin.
  };

  PlainShapes(std::span<const Shape> shapes, double cylinder_tolerance)
      : shapes_(shapes.begin(), shapes.end()), cylinder_tolerance_(cylinder_tolerance) {}

  [[nodiscard]] const Layout& layout() const;

 private:
  std::vector<Shape> shapes_;
  double cylinder_tolerance_;
  mutable std::once_flag laid_out_;
  mutable Layout layout_;
};

}  // namespace nearmiss::exact
