#pragma once

#include <memory>
#include <span>

#include "model/cell/shape.h"

namespace nearmiss::exact {

/// A placed body for the auditor, on CGAL alone. It shares none of the oracle's trees, filters or
/// distance formulas: it skips only what interval arithmetic rules out, and does the rest with
/// rational numbers.
class PlainBody {
 public:
  PlainBody(std::span<const Shape> shapes, const Eigen::Isometry3d& X_WB,
            double cylinder_tolerance);
  ~PlainBody();
  PlainBody(const PlainBody&) = delete;
  PlainBody& operator=(const PlainBody&) = delete;

  /// Whether the distance between the two, shells filled, is at most `limit`. Exact.
  [[nodiscard]] bool IsWithin(const PlainBody& other, double limit) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace nearmiss::exact
