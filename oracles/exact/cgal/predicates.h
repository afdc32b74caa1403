#pragma once

#include "oracles/exact/cgal/element.h"

namespace nearmiss::exact {

// Exact for the given doubles, on CGAL. Triangles are closed sets, and may have zero area.

[[nodiscard]] bool Intersect(const Corners& a, const Corners& b);

/// Compares the distance between two elements, whose cores are disjoint, with each of `limits`.
struct ExactComparison {
  static constexpr std::size_t kLimits = 3;
  std::array<bool, kLimits> within{};  ///< distance <= limit.
  Eigen::Vector3d p_A;                 ///< The cores' nearest points, rounded.
  Eigen::Vector3d p_B;
  double core_distance = 0;  ///< Rounded.
};
[[nodiscard]] ExactComparison CompareDistance(
    const Element& a, const Element& b, const std::array<double, ExactComparison::kLimits>& limits);

enum class Crossing { kNone, kFromFront, kFromBehind, kGrazes };

/// How the segment passes through the triangle. kGrazes means that it may meet the border, or has
/// an end in the face, and must be drawn elsewhere. Zero-area triangles are never crossed.
[[nodiscard]] Crossing Cross(const Eigen::Vector3d& from, const Eigen::Vector3d& to,
                             const Corners& triangle);

}  // namespace nearmiss::exact
