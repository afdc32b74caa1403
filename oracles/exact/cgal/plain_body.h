#pragma once

#include <memory>
#include <span>

#include "oracles/exact/cgal/plain_shapes.h"

namespace nearmiss::exact {

/// A placed body for the auditor. It shares none of the oracle's trees, filters or distance
/// formulas. It skips only what has clearly disjoint projections onto some line, and does the rest
/// with CGAL's rational numbers.
class PlainBody {
 public:
  PlainBody(std::shared_ptr<const PlainShapes> shapes, Eigen::Isometry3d X_WB)
      : shapes_(std::move(shapes)), X_WB_(std::move(X_WB)) {}
  PlainBody(std::span<const Shape> shapes, const Eigen::Isometry3d& X_WB, double cylinder_tolerance)
      : PlainBody(std::make_shared<PlainShapes>(shapes, cylinder_tolerance), X_WB) {}

  /// Whether the distance between the two, shells filled, is at most `limit`. Exact.
  [[nodiscard]] bool IsWithin(const PlainBody& other, double limit) const;

 private:
  std::shared_ptr<const PlainShapes> shapes_;
  Eigen::Isometry3d X_WB_;
};

}  // namespace nearmiss::exact
