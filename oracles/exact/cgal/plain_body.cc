#include "oracles/exact/cgal/plain_body.h"

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Exact_rational.h>
#include <CGAL/Random.h>
#include <CGAL/Simple_cartesian.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "base/supervision.h"
#include "oracles/exact/cgal/place_vertex.h"

namespace nearmiss::exact {
namespace {

using Epick = CGAL::Exact_predicates_inexact_constructions_kernel;
using Fraction = CGAL::Exact_rational;
using Rationals = CGAL::Simple_cartesian<Fraction>;
using Block = PlainShapes::Block;
using PlainNode = PlainShapes::Node;
using PlacedFacet = std::array<Eigen::Vector3d, 3>;

// Of the size of all that goes into a projection: 9,000 units of roundoff, where building a block,
// placing it and projecting it take under 200 together.
constexpr double kShadowRounding = 1e-12;

/// A body's layout, and where it is.
struct PlacedLayout {
  const PlainShapes::Layout& layout;
  const Eigen::Isometry3d& X_WB;

  [[nodiscard]] Eigen::Vector3d Vertex(int index) const {
    return PlaceVertex(X_WB, layout.vertices[index]);
  }
  [[nodiscard]] PlacedFacet Corners(const PlainShapes::Facet& facet) const {
    return {Vertex(facet.corners[0]), Vertex(facet.corners[1]), Vertex(facet.corners[2])};
  }
  /// The image of a block is a block, even if the pose is not quite rigid.
  [[nodiscard]] Block BlockOf(const PlainNode& node) const {
    return {X_WB * node.block.center, X_WB.linear() * node.block.axes, node.block.half};
  }
  [[nodiscard]] std::span<const PlainShapes::Facet> FacetsOf(const PlainNode& node) const {
    return std::span(layout.facets).subspan(node.first, node.count);
  }
  [[nodiscard]] double Magnitude() const { return X_WB.translation().norm() + layout.extent; }
};

// Two sets are at least as far apart as their projections onto any line. The choice of lines is a
// matter of speed alone.

/// Whether a gap between two projections, measured in lengths of `direction`, exceeds `reach`.
bool Exceeds(double gap, const Eigen::Vector3d& direction, double reach) {
  constexpr double kShortestSq = 1e-200;  // Shorter ones could underflow.
  return gap > 0 && direction.squaredNorm() > kShortestSq && gap > reach * direction.norm();
}

bool ShadowsAreApart(const Block& a, const Block& b, double reach) {
  const Eigen::Vector3d offset = b.center - a.center;
  const auto apart = [&](const Eigen::Vector3d& direction) {
    const auto half_shadow = [&](const Block& block) {
      return (block.axes.transpose() * direction).cwiseAbs().dot(block.half);
    };
    return Exceeds(std::abs(offset.dot(direction)) - half_shadow(a) - half_shadow(b), direction,
                   reach);
  };
  if (apart(offset)) return true;
  for (int i = 0; i < 3; ++i) {
    if (apart(a.axes.col(i)) || apart(b.axes.col(i))) return true;
  }
  const auto longest_axis = [](const Block& block) -> Eigen::Vector3d {
    Eigen::Index longest = 0;
    block.half.maxCoeff(&longest);
    return block.axes.col(longest);
  };
  const Eigen::Vector3d u = longest_axis(a);
  const Eigen::Vector3d v = longest_axis(b);
  return apart(u.cross(v)) || apart(u.cross(offset).cross(u)) || apart(v.cross(offset).cross(v));
}

bool ShadowsAreApart(const PlacedFacet& a, const PlacedFacet& b, double reach) {
  const auto apart = [&](const Eigen::Vector3d& direction) {
    const auto shadow = [&](const PlacedFacet& f) {
      return std::minmax({direction.dot(f[0]), direction.dot(f[1]), direction.dot(f[2])});
    };
    const auto [low_a, high_a] = shadow(a);
    const auto [low_b, high_b] = shadow(b);
    return Exceeds(std::max(low_b - high_a, low_a - high_b), direction, reach);
  };
  if (apart(b[0] + b[1] + b[2] - a[0] - a[1] - a[2]) || apart((a[1] - a[0]).cross(a[2] - a[0])) ||
      apart((b[1] - b[0]).cross(b[2] - b[0]))) {
    return true;
  }
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Eigen::Vector3d u = a[(i + 1) % 3] - a[i];
      const Eigen::Vector3d v = b[(j + 1) % 3] - b[j];
      const Eigen::Vector3d offset = b[j] - a[i];
      if (apart(u.cross(v)) || apart(u.cross(offset).cross(u)) || apart(v.cross(offset).cross(v)) ||
          apart(offset)) {
        return true;
      }
    }
  }
  return false;
}

template <class K>
std::array<typename K::Point_3, 3> Convert(const PlacedFacet& facet) {
  const auto convert = [](const Eigen::Vector3d& p) {
    return typename K::Point_3(p.x(), p.y(), p.z());
  };
  return {convert(facet[0]), convert(facet[1]), convert(facet[2])};
}

using RationalCorners = std::array<Rationals::Point_3, 3>;

/// Whether an edge of `a` pierces the face of `b`, or a corner of `a` is near it.
bool MeetsFace(const RationalCorners& a, const RationalCorners& b, const Fraction& reach_sq) {
  const Rationals::Triangle_3 face(b[0], b[1], b[2]);
  if (face.is_degenerate()) return false;  // Its edges are all of it.
  for (int i = 0; i < 3; ++i) {
    const Rationals::Segment_3 edge(a[i], a[(i + 1) % 3]);
    if (CGAL::squared_distance(a[i], face) <= reach_sq) return true;
    if (!edge.is_degenerate() && CGAL::do_intersect(edge, face)) return true;
  }
  return false;
}

bool ExactlyWithin(const PlacedFacet& facet_a, const PlacedFacet& facet_b, const Fraction& reach) {
  const RationalCorners a = Convert<Rationals>(facet_a);
  const RationalCorners b = Convert<Rationals>(facet_b);
  const Fraction reach_sq = reach * reach;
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

/// Looks for two facets within `limit` of each other.
struct NearFacetSearch {
  const PlacedLayout& a;
  const PlacedLayout& b;
  double limit;
  double reach = limit + kShadowRounding * (limit + a.Magnitude() + b.Magnitude());

  [[nodiscard]] bool InLeaves(const PlainNode& leaf_a, const PlainNode& leaf_b) const {
    for (const PlainShapes::Facet& facet_a : a.FacetsOf(leaf_a)) {
      const PlacedFacet corners_a = a.Corners(facet_a);
      const double radius_a = a.layout.pieces[facet_a.piece].radius;
      for (const PlainShapes::Facet& facet_b : b.FacetsOf(leaf_b)) {
        const PlacedFacet corners_b = b.Corners(facet_b);
        const double radius_b = b.layout.pieces[facet_b.piece].radius;
        if (!ShadowsAreApart(corners_a, corners_b, reach + radius_a + radius_b) &&
            ExactlyWithin(corners_a, corners_b,
                          Fraction(limit) + Fraction(radius_a) + Fraction(radius_b))) {
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool In(int index_a, int index_b) const {
    ThrowIfCancelled();
    const PlainNode& node_a = a.layout.nodes[index_a];
    const PlainNode& node_b = b.layout.nodes[index_b];
    if (ShadowsAreApart(a.BlockOf(node_a), b.BlockOf(node_b), reach)) return false;
    if (node_a.halves == 0 && node_b.halves == 0) return InLeaves(node_a, node_b);
    // Length counts for little, since the halves of a bundle of slivers are just as long.
    const auto girth = [](const PlainNode& node) {
      return node.halves == 0 ? -1 : node.block.half.sum() - 0.98 * node.block.half.maxCoeff();
    };
    if (girth(node_a) > girth(node_b)) {
      return In(node_a.halves, index_b) || In(node_a.halves + 1, index_b);
    }
    return In(index_a, node_b.halves) || In(index_a, node_b.halves + 1);
  }
};

/// Counts, for each filled piece, the signed number of times that a segment leaves it.
struct CrossingCount {
  const PlacedLayout& body;
  Eigen::Vector3d from;
  Eigen::Vector3d to;
  std::map<int, int> windings = {};

  /// False if the segment touches an edge.
  bool AddLeaf(const PlainNode& leaf) {
    const auto ends = Convert<Epick>({from, to, to});
    const Epick::Segment_3 segment(ends[0], ends[1]);
    for (const PlainShapes::Facet& facet : body.FacetsOf(leaf)) {
      if (!body.layout.pieces[facet.piece].filled) continue;
      const auto corners = Convert<Epick>(body.Corners(facet));
      const Epick::Triangle_3 face(corners[0], corners[1], corners[2]);
      if (face.is_degenerate() || !CGAL::do_intersect(segment, face)) continue;
      for (int i = 0; i < 3; ++i) {
        if (CGAL::do_intersect(segment, Epick::Segment_3(face[i], face[i + 1]))) return false;
      }
      windings[facet.piece] += CGAL::orientation(face[0], face[1], face[2], segment.target());
    }
    return true;
  }

  bool Add(int index) {
    Block segment{(from + to) / 2, Eigen::Matrix3d::Zero(), Eigen::Vector3d::UnitX()};
    segment.axes.col(0) = (to - from) / 2;
    const double rounding = kShadowRounding * (body.Magnitude() + from.norm() + to.norm());
    const PlainNode& node = body.layout.nodes[index];
    if (ShadowsAreApart(segment, body.BlockOf(node), rounding)) return true;
    return node.halves == 0 ? AddLeaf(node) : Add(node.halves) && Add(node.halves + 1);
  }
};

/// Whether a point that is on none of the body's facets lies in one of its filled pieces.
bool IsInside(const Eigen::Vector3d& p_W, const PlacedLayout& outer) {
  constexpr int kMostRays = 1000;
  const Block root = outer.BlockOf(outer.layout.nodes[0]);
  if (ShadowsAreApart({p_W, Eigen::Matrix3d::Zero(), Eigen::Vector3d::Zero()}, root,
                      kShadowRounding * (outer.Magnitude() + p_W.norm()))) {
    return false;
  }
  const double beyond = 2 * root.half.sum() + 1;
  CGAL::Random random(1);
  for (int attempt = 0; attempt < kMostRays; ++attempt) {
    Eigen::Vector3d heading = Eigen::Vector3d::UnitX();
    for (const int axis : {1, 2}) heading[axis] = random.get_double(-1, 1);
    CrossingCount count{outer, p_W, root.center + beyond * heading};
    if (!count.Add(0)) continue;
    return std::ranges::any_of(count.windings, [&](const std::pair<const int, int>& entry) {
      return outer.layout.pieces[entry.first].oriented ? entry.second != 0 : entry.second % 2 != 0;
    });
  }
  throw std::logic_error("the auditor found no ray that misses every edge of a shell");
}

/// Given that no facets meet, so that one vertex decides for its whole piece.
bool HasPieceInside(const PlacedLayout& inner, const PlacedLayout& outer) {
  return std::ranges::any_of(outer.layout.pieces, &PlainShapes::Piece::filled) &&
         std::ranges::any_of(inner.layout.pieces, [&](const PlainShapes::Piece& piece) {
           return IsInside(inner.Vertex(piece.first_vertex), outer);
         });
}

}  // namespace

bool PlainBody::IsWithin(const PlainBody& other, double limit) const {
  if (limit < 0) return false;
  const PlacedLayout a{shapes_->layout(), X_WB_};
  const PlacedLayout b{other.shapes_->layout(), other.X_WB_};
  if (a.layout.nodes.empty() || b.layout.nodes.empty()) return false;
  const NearFacetSearch search{a, b, limit};
  if (ShadowsAreApart(a.BlockOf(a.layout.nodes[0]), b.BlockOf(b.layout.nodes[0]), search.reach)) {
    return false;
  }
  return search.In(0, 0) || HasPieceInside(a, b) || HasPieceInside(b, a);
}

}  // namespace nearmiss::exact
