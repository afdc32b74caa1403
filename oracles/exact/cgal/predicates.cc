#include "oracles/exact/cgal/predicates.h"

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Gmpq.h>

#include <optional>
#include <variant>

#include "oracles/exact/cgal/closest_points.h"

namespace nearmiss::exact {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
using Rational = CGAL::Gmpq;

Point ToPoint(const Eigen::Vector3d& p) { return {p.x(), p.y(), p.z()}; }

/// CGAL's predicates require each object to have its full dimension.
std::variant<Point, Kernel::Segment_3, Kernel::Triangle_3> ToSimplex(const Corners& corners) {
  const std::array p = {ToPoint(corners[0]), ToPoint(corners[1]), ToPoint(corners[2])};
  if (!CGAL::collinear(p[0], p[1], p[2])) return Kernel::Triangle_3(p[0], p[1], p[2]);
  const auto [first, last] = std::minmax_element(p.begin(), p.end());
  if (*first == *last) return *first;
  return Kernel::Segment_3(*first, *last);
}

std::array<Vector<Rational>, 3> ToRational(const Corners& corners) {
  return {corners[0].cast<Rational>(), corners[1].cast<Rational>(), corners[2].cast<Rational>()};
}

Eigen::Vector3d Round(const Vector<Rational>& p) {
  return {p.x().to_double(), p.y().to_double(), p.z().to_double()};
}

}  // namespace

bool Intersect(const Corners& a, const Corners& b) {
  return std::visit([](const auto& x, const auto& y) -> bool { return CGAL::do_intersect(x, y); },
                    ToSimplex(a), ToSimplex(b));
}

ExactComparison CompareDistance(const Element& a, const Element& b,
                                const std::array<double, ExactComparison::kLimits>& limits) {
  std::optional<Rational> least_sq;
  ExactComparison result;
  ForEachCandidate(ToRational(a.core), ToRational(b.core),
                   [&](const PointPair<Rational>& points, const auto& /*u*/, const auto& /*v*/) {
                     const Vector<Rational> gap = points.on_b - points.on_a;
                     const Rational distance_sq = gap.dot(gap);
                     if (!least_sq || distance_sq < *least_sq) {
                       least_sq = distance_sq;
                       result.p_A = Round(points.on_a);
                       result.p_B = Round(points.on_b);
                     }
                     return false;
                   });
  result.core_distance = std::sqrt(least_sq->to_double());
  for (std::size_t i = 0; i < limits.size(); ++i) {
    const Rational reach = Rational(limits[i]) + Rational(a.radius) + Rational(b.radius);
    result.within[i] = *least_sq <= reach * reach;
  }
  return result;
}

Crossing Cross(const Eigen::Vector3d& from, const Eigen::Vector3d& to, const Corners& triangle) {
  const Point p = ToPoint(from);
  const Point q = ToPoint(to);
  const Point a = ToPoint(triangle[0]);
  const Point b = ToPoint(triangle[1]);
  const Point c = ToPoint(triangle[2]);
  const CGAL::Orientation side_of_start = CGAL::orientation(a, b, c, p);
  const CGAL::Orientation side_of_end = CGAL::orientation(a, b, c, q);
  if (side_of_start == side_of_end) {
    const bool in_plane = side_of_start == CGAL::COPLANAR && !CGAL::collinear(a, b, c);
    return in_plane ? Crossing::kGrazes : Crossing::kNone;
  }
  const std::array<int, 3> turns = {CGAL::orientation(p, q, a, b), CGAL::orientation(p, q, b, c),
                                    CGAL::orientation(p, q, c, a)};
  const auto [least, most] = std::ranges::minmax(turns);
  if (least < 0 && most > 0) return Crossing::kNone;
  if (least * most * side_of_start * side_of_end == 0) return Crossing::kGrazes;
  return side_of_start == CGAL::POSITIVE ? Crossing::kFromFront : Crossing::kFromBehind;
}

}  // namespace nearmiss::exact
