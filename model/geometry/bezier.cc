#include "model/geometry/bezier.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace nearmiss {
namespace {

/// De Casteljau's construction: the curves before and after the share.
std::array<Bezier, 2> SplitAt(Bezier curve, double share) {
  Bezier before;
  for (int left = Bezier::kDegree; left >= 0; --left) {
    before.points[Bezier::kDegree - left] = curve.points[0];
    for (int i = 0; i < left; ++i) {
      curve.points[i] = (1 - share) * curve.points[i] + share * curve.points[i + 1];
    }
  }
  return {before, curve};
}

}  // namespace

double Bezier::At(double share) const { return SplitAt(*this, share)[1].points[0]; }

Bezier Bezier::Part(double from, double to) const {
  const Bezier start = to < 1 ? SplitAt(*this, to)[0] : *this;
  return from > 0 ? SplitAt(start, from / to)[1] : start;
}

Bezier Bezier::PlusLine(double start, double end) const {
  Bezier sum = *this;
  for (int i = 0; i <= kDegree; ++i) sum.points[i] += std::lerp(start, end, 1.0 * i / kDegree);
  return sum;
}

double Bezier::Travel() const {
  double travel = 0;
  for (int i = 0; i < kDegree; ++i) travel += std::abs(points[i + 1] - points[i]);
  return travel;
}

double Bezier::Curvature() const {
  double most = 0;
  for (int i = 1; i < kDegree; ++i) {
    most = std::max(most, std::abs(points[i - 1] - 2 * points[i] + points[i + 1]));
  }
  return kDegree * (kDegree - 1) * most;
}

std::pair<double, double> Bezier::Peak(double sign, double tolerance) const {
  std::pair best(sign * points[0], 0.0);
  for (std::vector<std::pair<double, double>> open = {{0, 1}}; !open.empty();) {
    const auto [from, to] = open.back();
    open.pop_back();
    const Bezier part = Part(from, to);
    best = std::max(best, {sign * part.points.back(), to});
    const auto may_be_higher = [&](double point) { return sign * point > best.first + tolerance; };
    if (std::ranges::none_of(part.points, may_be_higher)) continue;
    open.insert(open.end(), {{(from + to) / 2, to}, {from, (from + to) / 2}});
  }
  return {sign * best.first, best.second};
}

Bezier QuinticBend(std::array<double, 2> slopes, std::array<double, 2> curvatures) {
  return {{0, slopes[0] / 5, 2 * slopes[0] / 5 + curvatures[0] / 20,
           -2 * slopes[1] / 5 + curvatures[1] / 20, -slopes[1] / 5, 0}};
}

Bezier CubicBend(std::array<double, 2> slopes) {
  return QuinticBend(slopes, {-4 * slopes[0] - 2 * slopes[1], 2 * slopes[0] + 4 * slopes[1]});
}

}  // namespace nearmiss
