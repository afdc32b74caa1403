#include "oracles/exact/cgal/convex_hull.h"

#include <CGAL/Convex_hull_traits_3.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/convex_hull_3.h>

#include <algorithm>

namespace nearmiss::exact {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
// Left to itself, the overload that returns indices works with rounded planes, and crashes on
// points that are all but flat.
using ExactTraits = CGAL::Convex_hull_traits_3<Kernel, CGAL::Default, CGAL::Tag_true>;

bool SpansSpace(const std::vector<Point>& points) {
  const auto find = [&](const auto& test) { return std::ranges::find_if(points, test); };
  const auto b = find([&](const Point& p) { return p != points[0]; });
  if (b == points.end()) return false;
  const auto c = find([&](const Point& p) { return !CGAL::collinear(points[0], *b, p); });
  return c != points.end() && find([&](const Point& p) {
                                return !CGAL::coplanar(points[0], *b, *c, p);
                              }) != points.end();
}

}  // namespace

std::optional<TriangleMesh> ConvexHull(const std::vector<Eigen::Vector3d>& points) {
  std::vector<Point> input;
  input.reserve(points.size());
  for (const Eigen::Vector3d& p : points) input.emplace_back(p.x(), p.y(), p.z());
  if (!SpansSpace(input)) return std::nullopt;
  std::vector<Point> corners;
  std::vector<std::array<int, 3>> faces;
  // CGAL 5.5 cannot deduce the second template argument.
  CGAL::convex_hull_3<std::vector<Point>::iterator, Point>(input.begin(), input.end(), corners,
                                                           faces, ExactTraits());

  // CGAL's order may follow memory addresses, and runs must repeat exactly.
  std::vector<Point> sorted = corners;
  std::sort(sorted.begin(), sorted.end());
  TriangleMesh hull{{}, std::move(faces)};
  for (const Point& p : sorted) hull.vertices.emplace_back(p.x(), p.y(), p.z());
  for (Triangle& face : hull.triangles) {
    for (int& corner : face) {
      corner = static_cast<int>(std::lower_bound(sorted.begin(), sorted.end(), corners[corner]) -
                                sorted.begin());
    }
    std::rotate(face.begin(), std::ranges::min_element(face), face.end());
  }
  std::ranges::sort(hull.triangles);
  return hull;
}

std::vector<Eigen::Vector3d> HullVertices(std::vector<Eigen::Vector3d> points) {
  std::optional<TriangleMesh> hull = ConvexHull(points);
  return hull ? std::move(hull->vertices) : std::move(points);
}

}  // namespace nearmiss::exact
