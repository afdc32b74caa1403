#pragma once

#include <array>
#include <utility>

namespace nearmiss {

/// A polynomial of up to the fifth degree on [0, 1], by its control points. It starts at the first,
/// ends at the last, and stays between the least and the greatest.
struct Bezier {
  static constexpr int kDegree = 5;
  std::array<double, kDegree + 1> points = {};

  [[nodiscard]] double At(double share) const;
  /// The same curve from `from` to `to`, stretched over [0, 1].
  [[nodiscard]] Bezier Part(double from, double to) const;
  /// With a straight line from `start` to `end` added.
  [[nodiscard]] Bezier PlusLine(double start, double end) const;

  /// At least all its ups and downs, and exactly those if its points only rise or only fall.
  [[nodiscard]] double Travel() const;
  /// At least the size of its second derivative.
  [[nodiscard]] double Curvature() const;
  /// The value and share at which `sign` times the curve is greatest, to within `tolerance`.
  [[nodiscard]] std::pair<double, double> Peak(double sign, double tolerance) const;

  bool operator==(const Bezier&) const = default;
};

/// How a spline's piece departs from the straight line between its ends. The arguments are the
/// derivatives of that departure at each end, by the share.
[[nodiscard]] Bezier QuinticBend(std::array<double, 2> slopes, std::array<double, 2> curvatures);
[[nodiscard]] Bezier CubicBend(std::array<double, 2> slopes);

}  // namespace nearmiss
