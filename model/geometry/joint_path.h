#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/geometry/bezier.h"

namespace nearmiss {

/// A motion that is at rest before and after its knots. From each to the next, it is a straight
/// line in the joints plus a bend, which is 0 at both.
struct JointPath {
  std::vector<double> times;       ///< Rising strictly.
  std::vector<double> values;      ///< One configuration for each time.
  std::vector<Bezier> bends = {};  ///< For each piece and joint; or none, if all are straight.

  [[nodiscard]] std::size_t joints() const { return values.size() / times.size(); }
  [[nodiscard]] std::span<const double> Knot(std::size_t i) const {
    return std::span(values).subspan(i * joints(), joints());
  }
  [[nodiscard]] std::span<const double> Last() const { return Knot(times.size() - 1); }

  /// The last knot at or before `time`, or else the first.
  [[nodiscard]] std::size_t KnotBefore(double time) const {
    return std::upper_bound(times.begin() + 1, times.end(), time) - times.begin() - 1;
  }

  /// `piece_bends` has one for each joint on the way there, or none.
  void Add(double time, std::span<const double> q, std::span<const Bezier> piece_bends = {});

  void At(double time, std::vector<double>& q) const;

  /// The joint's values from the knot to the next.
  [[nodiscard]] Bezier Piece(std::size_t knot, std::size_t joint) const;

  // No knot may lie strictly between these two times.

  /// The joint's bend, if knots stood at the times.
  [[nodiscard]] Bezier BendBetween(double from, double to, std::size_t joint) const;
  /// Adds at least each joint's ups and downs to its entry.
  void AddTravel(double from, double to, std::span<double> travels) const;
};

/// One motion of them all, with a knot wherever any has one. Their joints follow one another.
[[nodiscard]] JointPath MergedPath(std::span<const JointPath> paths);

/// In straight pieces, none of which leaves the path by more than `tolerance` in any joint.
[[nodiscard]] JointPath Straightened(const JointPath& path, double tolerance);

}  // namespace nearmiss
