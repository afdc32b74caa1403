// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <optional>

#include "oracles/runtime/proximity.h"

namespace nearmiss::runtime {

/// Metres. GJK and EPA stop when their two bounds agree this well, a fiftieth of the 0.05 mm that
/// the checker promises. A larger value costs false alarms, never misses.
constexpr double kConvergence = 1e-6;

/// A point of the difference of two cores, A - B, and the point of A that it came from.
struct DifferencePoint {
  Eigen::Vector3d w;
  Eigen::Vector3d p_A;
};

struct Difference {
  const Convex& a;
  const Convex& b;
  const Eigen::Isometry3d& X_AB;

  [[nodiscard]] DifferencePoint Support(const Eigen::Vector3d& direction) const {
    const Eigen::Vector3d p_A = a.Support(direction);
    return {p_A - X_AB * b.Support(X_AB.linear().transpose() * -direction), p_A};
  }
};

/// Up to four points of the difference.
struct Simplex {
  std::array<DifferencePoint, 4> points;
  int size = 0;

  /// Keeps only the face nearest to the origin, and returns its nearest point. All four points stay
  /// if the origin is inside.
  DifferencePoint Reduce();
};

/// How the shapes lie, given how their cores do.
[[nodiscard]] inline Proximity WithRadii(const Proximity& cores, const Convex& a, const Convex& b) {
  return {cores.distance - (a.radius + b.radius), cores.p_A + a.radius * cores.normal,
          cores.p_B - b.radius * cores.normal, cores.normal};
}

/// GJK, for the cores. Empty if they overlap or all but touch. It leaves its last simplex in
/// `last`.
[[nodiscard]] std::optional<Proximity> FindSeparation(const Difference& difference, double enough,
                                                      Simplex* last = nullptr);

/// For cores that overlap, if one is a cylinder and the shortest way out is shown to be through its
/// side. EPA would take a dozen steps to follow that curve.
[[nodiscard]] std::optional<Proximity> FindDepthThroughSide(const Difference& difference,
                                                            double enough);

/// EPA, for cores that overlap or all but touch. GJK's last simplex gives it a head start.
[[nodiscard]] Proximity FindPenetration(const Difference& difference, double enough,
                                        bool finds_points, const Simplex* start = nullptr);

}  // namespace nearmiss::runtime
