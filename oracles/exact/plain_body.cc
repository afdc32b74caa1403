#include "oracles/exact/plain_body.h"

#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Exact_rational.h>
#include <CGAL/Random.h>
#include <CGAL/Simple_cartesian.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "model/cell/mesh.h"
#include "oracles/exact/kinematics.h"

namespace nearmiss::exact {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
using Facet = Kernel::Triangle_3;
using Facets = std::vector<Facet>;
using Tree = CGAL::AABB_tree<
    CGAL::AABB_traits<Kernel, CGAL::AABB_triangle_primitive<Kernel, Facets::const_iterator>>>;
using Interval = CGAL::Interval_nt_advanced;  // Needs upward rounding to be set.
using Intervals = CGAL::Simple_cartesian<Interval>;
using Rationals = CGAL::Simple_cartesian<CGAL::Exact_rational>;

template <class K>
std::array<typename K::Point_3, 3> Convert(const Facet& facet) {
  const auto convert = [](const Point& p) { return typename K::Point_3(p.x(), p.y(), p.z()); };
  return {convert(facet[0]), convert(facet[1]), convert(facet[2])};
}

bool BoxesAreApart(const CGAL::Bbox_3& a, const CGAL::Bbox_3& b, const Interval& reach) {
  Interval gap_sq = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (a.max(axis) < b.min(axis)) gap_sq += CGAL::square(Interval(b.min(axis)) - a.max(axis));
    if (b.max(axis) < a.min(axis)) gap_sq += CGAL::square(Interval(a.min(axis)) - b.max(axis));
  }
  return gap_sq.inf() > CGAL::square(reach).sup();
}

/// Whether the facets' shadows on a line along `direction` are provably more than `reach` apart.
bool ShadowsAreApart(const Facet& a, const Facet& b, const Kernel::Vector_3& direction,
                     const Interval& reach) {
  const Intervals::Vector_3 along(direction.x(), direction.y(), direction.z());
  const double needed = (reach * CGAL::sqrt(along.squared_length())).sup();
  const auto corners_b = Convert<Intervals>(b);
  bool ahead = true;
  bool behind = true;
  for (const Intervals::Point_3& p : Convert<Intervals>(a)) {
    for (const Intervals::Point_3& q : corners_b) {
      const Interval gap = (q - p) * along;
      ahead = ahead && gap.inf() > needed;
      behind = behind && gap.sup() < -needed;
      if (!ahead && !behind) return false;
    }
  }
  return true;
}

bool ProvablyApart(const Facet& a, const Facet& b, const Interval& reach) {
  const auto apart = [&](const Kernel::Vector_3& v) { return ShadowsAreApart(a, b, v, reach); };
  const auto normal = [](const Facet& f) { return CGAL::cross_product(f[1] - f[0], f[2] - f[0]); };
  if (apart(CGAL::centroid(b) - CGAL::centroid(a)) || apart(normal(a)) || apart(normal(b))) {
    return true;
  }
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Kernel::Vector_3 edge_a = a[i + 1] - a[i];
      const Kernel::Vector_3 edge_b = b[j + 1] - b[j];
      const Kernel::Vector_3 offset = b[j] - a[i];
      const auto across = [&](const Kernel::Vector_3& edge) {
        return CGAL::cross_product(edge, CGAL::cross_product(offset, edge));
      };
      if (apart(offset) || apart(across(edge_a)) || apart(across(edge_b)) ||
          apart(CGAL::cross_product(edge_a, edge_b))) {
        return true;
      }
    }
  }
  return false;
}

using RationalCorners = std::array<Rationals::Point_3, 3>;

/// Whether an edge of `a` pierces the face of `b`, or a corner of `a` is near it.
bool MeetsFace(const RationalCorners& a, const RationalCorners& b,
               const CGAL::Exact_rational& reach_sq) {
  const Rationals::Triangle_3 face(b[0], b[1], b[2]);
  if (face.is_degenerate()) return false;  // Its edges are all of it.
  for (int i = 0; i < 3; ++i) {
    const Rationals::Segment_3 edge(a[i], a[(i + 1) % 3]);
    if (CGAL::squared_distance(a[i], face) <= reach_sq) return true;
    if (!edge.is_degenerate() && CGAL::do_intersect(edge, face)) return true;
  }
  return false;
}

bool ExactlyWithin(const Facet& facet_a, const Facet& facet_b, const CGAL::Exact_rational& reach) {
  const RationalCorners a = Convert<Rationals>(facet_a);
  const RationalCorners b = Convert<Rationals>(facet_b);
  const CGAL::Exact_rational reach_sq = reach * reach;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      if (CGAL::squared_distance(Rationals::Segment_3(a[i], a[(i + 1) % 3]),
                                 Rationals::Segment_3(b[j], b[(j + 1) % 3])) <= reach_sq) {
        return true;
      }
    }
  }
  return MeetsFace(a, b, reach_sq) || MeetsFace(b, a, reach_sq);
}

/// Facets with one radius: a mesh's triangles, or the axis of a sphere or capsule.
struct Group {
  Facets facets;
  double radius = 0;
  CGAL::Bbox_3 box;
  mutable std::unique_ptr<Tree> tree;
};

/// Walks CGAL's tree, looking for a facet near a given one.
struct NearFacetSearch {
  [[nodiscard]] bool go_further() const { return !found; }

  template <class Node>
  bool do_intersect(const CGAL::Bbox_3& box, const Node& node) const {
    return !BoxesAreApart(box, node.bbox(), reach);
  }

  void intersection(const CGAL::Bbox_3& box, const Tree::Primitive& primitive) {
    const Facet& other = *primitive.id();
    if (found || BoxesAreApart(box, other.bbox(), reach) || ProvablyApart(*facet, other, reach)) {
      return;
    }
    const CGAL::Protect_FPU_rounding<true> nearest(CGAL_FE_TONEAREST);
    found = ExactlyWithin(*facet, other, exact_reach);
  }

  Interval reach;
  CGAL::Exact_rational exact_reach;
  const Facet* facet = nullptr;
  bool found = false;
};

bool GroupsAreWithin(const Group& a, const Group& b, double limit) {
  if (a.facets.size() > b.facets.size()) return GroupsAreWithin(b, a, limit);
  using Rational = CGAL::Exact_rational;
  const Rational exact_reach = Rational(limit) + Rational(a.radius) + Rational(b.radius);
  const CGAL::Protect_FPU_rounding<true> upward;
  NearFacetSearch search{Interval(limit) + a.radius + b.radius, exact_reach};
  if (BoxesAreApart(a.box, b.box, search.reach)) return false;
  if (!b.tree) b.tree = std::make_unique<Tree>(b.facets.begin(), b.facets.end());
  for (const Facet& facet : a.facets) {
    search.facet = &facet;
    b.tree->traversal(facet.bbox(), search);
    if (search.found) return true;
  }
  return false;
}

/// A connected run of a group's facets.
struct Part {
  std::span<const Facet> facets;
  CGAL::Bbox_3 box;
  bool filled = false;
  bool oriented = false;
};

/// The signed number of times that the segment leaves the part; empty if it touches an edge.
std::optional<int> CountCrossings(const Part& part, const Kernel::Segment_3& segment) {
  int winding = 0;
  for (const Facet& facet : part.facets) {
    if (facet.is_degenerate() || !CGAL::do_intersect(segment, facet)) continue;
    for (int i = 0; i < 3; ++i) {
      if (CGAL::do_intersect(segment, Kernel::Segment_3(facet[i], facet[i + 1]))) return {};
    }
    winding += CGAL::orientation(facet[0], facet[1], facet[2], segment.target());
  }
  return winding;
}

/// Given that their surfaces are disjoint.
bool IsInside(const Part& inner, const Part& outer) {
  if (!outer.filled || outer.box + inner.box != outer.box) return false;
  constexpr int kMostRays = 1000;
  CGAL::Random random(1);
  for (int attempt = 0; attempt < kMostRays; ++attempt) {
    const Point outside(outer.box.xmax() + random.get_double(1, 2), random.get_double(-1, 1),
                        random.get_double(-1, 1));
    if (const auto winding = CountCrossings(outer, {inner.facets.front()[0], outside})) {
      return outer.oriented ? *winding != 0 : *winding % 2 != 0;
    }
  }
  throw std::logic_error("the auditor found no ray that misses every edge of a shell");
}

}  // namespace

struct PlainBody::Impl {
  std::vector<Group> groups;
  std::vector<Part> parts;
  CGAL::Bbox_3 box;
  double largest_radius = 0;

  void AddPart(const Group& group, std::size_t count, bool filled, bool oriented) {
    const std::span<const Facet> facets = std::span(group.facets).last(count);
    parts.push_back({facets, CGAL::bbox_3(facets.begin(), facets.end()), filled, oriented});
  }
};

PlainBody::PlainBody(std::span<const Shape> shapes, const Eigen::Isometry3d& X_WB,
                     double cylinder_tolerance)
    : impl_(std::make_unique<Impl>()) {
  impl_->groups.reserve(shapes.size());  // Parts point into the groups.
  for (const Shape& shape : shapes) {
    const auto place = [&](const Eigen::Vector3d& p_G) {
      const Eigen::Vector3d p_W = PlaceVertex(X_WB, PlaceVertex(shape.X_BG, p_G));
      return Point(p_W.x(), p_W.y(), p_W.z());
    };
    Group& group = impl_->groups.emplace_back();
    if (const auto mesh = Triangles(shape.geometry, cylinder_tolerance)) {
      group.facets.reserve(mesh->triangles.size());
      for (const Component& component : FindComponents(*mesh)) {
        for (const int index : component.triangles) {
          const auto [i, j, k] = mesh->triangles[index];
          group.facets.emplace_back(place(mesh->vertices[i]), place(mesh->vertices[j]),
                                    place(mesh->vertices[k]));
        }
        impl_->AddPart(group, component.triangles.size(),
                       component.closed && IsSolid(shape.geometry), component.oriented);
      }
    } else {
      const auto* capsule = std::get_if<Capsule>(&shape.geometry);
      const Eigen::Vector3d end(0, 0, capsule != nullptr ? capsule->length / 2 : 0);
      group.radius = capsule != nullptr ? capsule->radius : std::get<Sphere>(shape.geometry).radius;
      group.facets.emplace_back(place(-end), place(end), place(end));
      impl_->AddPart(group, 1, false, false);
    }
    group.box = CGAL::bbox_3(group.facets.begin(), group.facets.end());
    impl_->box += group.box;
    impl_->largest_radius = std::max(impl_->largest_radius, group.radius);
  }
}

PlainBody::~PlainBody() = default;

bool PlainBody::IsWithin(const PlainBody& other, double limit) const {
  if (limit < 0) return false;
  {
    const CGAL::Protect_FPU_rounding<true> upward;
    const Interval reach = Interval(limit) + impl_->largest_radius + other.impl_->largest_radius;
    if (BoxesAreApart(impl_->box, other.impl_->box, reach)) return false;
  }
  for (const Group& a : impl_->groups) {
    for (const Group& b : other.impl_->groups) {
      if (GroupsAreWithin(a, b, limit)) return true;
    }
  }
  for (const Part& a : impl_->parts) {
    for (const Part& b : other.impl_->parts) {
      if (IsInside(a, b) || IsInside(b, a)) return true;
    }
  }
  return false;
}

}  // namespace nearmiss::exact
