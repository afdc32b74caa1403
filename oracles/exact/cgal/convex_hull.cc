#include "oracles/exact/cgal/convex_hull.h"

#include <CGAL/Convex_hull_traits_3.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/convex_hull_3.h>

#include <algorithm>

#include "base/supervision.h"

namespace nearmiss::exact {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
// Left to itself, the overload that returns indices works with rounded planes, and crashes on
// points that are all but flat.
using ExactTraits = CGAL::Convex_hull_traits_3<Kernel, CGAL::Default, CGAL::Tag_true>;

/// CGAL asks for this predicate once for each vertex that it adds, which is our chance to stop.
struct StoppableTraits : ExactTraits {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): traits are used by their type.
  [[nodiscard]] Less_signed_distance_to_plane_3 less_signed_distance_to_plane_3_object() const {
    ThrowIfCancelled();
    return ExactTraits::less_signed_distance_to_plane_3_object();
  }
};

using Tetrahedron = std::array<Point, 4>;

/// Four of the points that lie in no one plane, if there are such.
std::optional<Tetrahedron> FindTetrahedron(const std::vector<Point>& points) {
  const auto find = [&](const auto& test) { return std::ranges::find_if(points, test); };
  const auto b = find([&](const Point& p) { return p != points[0]; });
  if (b == points.end()) return std::nullopt;
  const auto c = find([&](const Point& p) { return !CGAL::collinear(points[0], *b, p); });
  if (c == points.end()) return std::nullopt;
  const auto d = find([&](const Point& p) { return !CGAL::coplanar(points[0], *b, *c, p); });
  if (d == points.end()) return std::nullopt;
  return Tetrahedron{points[0], *b, *c, *d};
}

/// CGAL 5.5 turns the faces inwards when it has only four points, so no face is taken on trust.
/// Some corner of `inner` is off the face's plane, and then lies on the hull's side of it.
void FaceOutwards(Triangle& face, const std::vector<Point>& corners, const Tetrahedron& inner) {
  for (const Point& p : inner) {
    const CGAL::Orientation side =
        CGAL::orientation(corners[face[0]], corners[face[1]], corners[face[2]], p);
    if (side == CGAL::POSITIVE) std::swap(face[1], face[2]);
    if (side != CGAL::COPLANAR) return;
  }
}

}  // namespace

std::optional<TriangleMesh> ConvexHull(const std::vector<Eigen::Vector3d>& points) {
  std::vector<Point> input;
  input.reserve(points.size());
  for (const Eigen::Vector3d& p : points) input.emplace_back(p.x(), p.y(), p.z());
  const std::optional<Tetrahedron> inner = FindTetrahedron(input);
  if (!inner) return std::nullopt;
  std::vector<Point> corners;
  std::vector<std::array<int, 3>> faces;
  // CGAL 5.5 cannot deduce the second template argument.
  CGAL::convex_hull_3<std::vector<Point>::iterator, Point>(input.begin(), input.end(), corners,
                                                           faces, StoppableTraits());

  // CGAL's order may follow memory addresses, and runs must repeat exactly.
  std::vector<Point> sorted = corners;
  std::sort(sorted.begin(), sorted.end());
  TriangleMesh hull{{}, std::move(faces)};
  for (const Point& p : sorted) hull.vertices.emplace_back(p.x(), p.y(), p.z());
  for (Triangle& face : hull.triangles) {
    FaceOutwards(face, corners, *inner);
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
