// SPDX-License-Identifier: MIT
#include <algorithm>
#include <numbers>
#include <span>

#include "oracles/runtime/minkowski.h"

// Van den Bergen, "Proximity queries and penetration depth computation on 3D game objects", 2001.
// The polytope starts from a wide tetrahedron of its own rather than from GJK's last simplex, which
// is flat in just the aligned poses that matter. Faces that leave the origin outside have negative
// heights, and so are pushed out first.

namespace nearmiss::runtime {
namespace {

constexpr int kMostVertices = 256;
constexpr int kMostFaces = 2 * kMostVertices;
// Metres. A difference that is thinner counts as flat, and a point this near a face lies in it.
constexpr double kThinnest = 1e-11;

struct Edge {
  int from;
  int to;
  bool operator==(const Edge&) const = default;
};

struct Face {
  std::array<int, 3> corners;
  Eigen::Vector3d normal;
  double height;  ///< Of its plane above the origin.
};

class Polytope {
 public:
  /// Grows the polytope to a tetrahedron. If the difference is flat, returns its normal instead.
  std::optional<Eigen::Vector3d> Start(const Difference& difference) {
    Eigen::Vector3d direction(0.36, 0.48, 0.8);
    vertices_[0] = difference.Support(direction);
    const auto offset = [&](int i) -> Eigen::Vector3d { return vertices_[i].w - vertices_[0].w; };
    for (vertex_count_ = 1; vertex_count_ < 4; ++vertex_count_) {
      if (vertex_count_ == 2) direction = offset(1).unitOrthogonal();
      if (vertex_count_ == 3) direction = offset(1).cross(offset(2)).normalized();
      const DifferencePoint ahead = difference.Support(direction);
      const DifferencePoint behind = difference.Support(-direction);
      if (direction.dot(ahead.w - behind.w) <= kThinnest) return direction;
      const bool ahead_is_farther = direction.dot(ahead.w + behind.w - 2 * vertices_[0].w) > 0;
      vertices_[vertex_count_] = ahead_is_farther ? ahead : behind;
    }
    if (direction.dot(offset(3)) > 0) std::swap(vertices_[1], vertices_[2]);
    for (const auto& [a, b, c] : {std::array{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}}) {
      AddFace(a, b, c);
    }
    return std::nullopt;
  }

  [[nodiscard]] Face LowestFace() const {
    return *std::ranges::min_element(faces(), {}, &Face::height);
  }

  /// Replaces the faces that the point sees with a cone to it. False if there is no room.
  bool Expand(const DifferencePoint& point) {
    if (vertex_count_ == kMostVertices) return false;
    const auto hidden = [&](const Face& face) {
      return face.normal.dot(point.w) - face.height <= kThinnest;
    };
    Face* const last = faces_.data() + face_count_;
    const std::span<Face> seen(std::partition(faces_.data(), last, hidden), last);
    std::array<Edge, std::size_t{3} * kMostFaces> horizon;
    auto* end = horizon.begin();
    for (const Face& face : seen) {
      for (int i = 0; i < 3; ++i) {
        const int from = face.corners[i];
        const int to = face.corners[(i + 1) % 3];
        auto* const twin = std::find(horizon.begin(), end, Edge{to, from});
        if (twin != end) {
          *twin = *--end;
        } else {
          *end++ = {from, to};
        }
      }
    }
    const auto kept = face_count_ - std::ssize(seen);
    if (end == horizon.begin() || kept + (end - horizon.begin()) > kMostFaces) return false;
    face_count_ = static_cast<int>(kept);
    vertices_[vertex_count_] = point;
    for (const auto& [from, to] : std::span(horizon.begin(), end)) AddFace(from, to, vertex_count_);
    ++vertex_count_;
    return true;
  }

  /// The surface point nearest to `w`. A flat side is made of several faces, so all are tried.
  [[nodiscard]] DifferencePoint NearestTo(const Eigen::Vector3d& w) const {
    DifferencePoint best{Eigen::Vector3d::Constant(std::numeric_limits<double>::infinity()), w};
    for (const Face& face : faces()) {
      if (std::abs(face.height - face.normal.dot(w)) >= best.w.norm()) continue;
      Simplex triangle;
      for (const int corner : face.corners) {
        triangle.points[triangle.size++] = {vertices_[corner].w - w, vertices_[corner].p_A};
      }
      const DifferencePoint nearest = triangle.Reduce();
      if (nearest.w.squaredNorm() < best.w.squaredNorm()) best = nearest;
    }
    return best;
  }

 private:
  [[nodiscard]] std::span<const Face> faces() const { return std::span(faces_).first(face_count_); }

  void AddFace(int a, int b, int c) {
    const Eigen::Vector3d& origin = vertices_[a].w;
    const Eigen::Vector3d normal = (vertices_[b].w - origin).cross(vertices_[c].w - origin);
    Face& face = faces_[face_count_++];
    face = {{a, b, c}, normal.normalized(), std::numeric_limits<double>::infinity()};
    if (!normal.isZero(1e-150)) face.height = face.normal.dot(origin);
  }

  std::array<DifferencePoint, kMostVertices> vertices_;
  std::array<Face, kMostFaces> faces_;
  int vertex_count_ = 0;
  int face_count_ = 0;
};

/// For a difference with no depth: a point that the two cores all but share.
Eigen::Vector3d SharedPoint(const Difference& difference) {
  constexpr int kSteps = 32;
  Simplex simplex;
  DifferencePoint nearest = difference.Support(Eigen::Vector3d::UnitX());
  for (int step = 0; step < kSteps && simplex.size < 4 && nearest.w.norm() > kConvergence; ++step) {
    simplex.points[simplex.size++] = difference.Support(-nearest.w);
    nearest = simplex.Reduce();
  }
  return nearest.p_A;
}

/// Where two shapes share an axis, every way out across it is about as short, and the polytope runs
/// out of vertices before it tells them apart. So this searches those directions themselves.
void SearchAcrossAxis(const Difference& difference, const Eigen::Vector3d& axis, Proximity& best) {
  constexpr int kSpokes = 32;
  constexpr int kRounds = 6;
  const Eigen::Vector3d u = axis.unitOrthogonal();
  const Eigen::Vector3d v = axis.cross(u);
  double widest = -std::numeric_limits<double>::infinity();
  double best_angle = 0;
  double step = 2 * std::numbers::pi / kSpokes;
  for (int round = 0; round < kRounds; ++round, step *= 2.0 / kSpokes) {
    const double middle = best_angle;
    for (int spoke = -kSpokes / 2; spoke <= kSpokes / 2; ++spoke) {
      const double angle = middle + spoke * step;
      const Eigen::Vector3d normal = std::cos(angle) * u + std::sin(angle) * v;
      const double gap = -normal.dot(difference.Support(normal).w);
      if (gap > widest) std::tie(widest, best_angle) = std::pair(gap, angle);
      if (gap > best.distance) std::tie(best.distance, best.normal) = std::pair(gap, normal);
    }
  }
}

}  // namespace

Proximity FindPenetration(const Difference& difference, double enough, bool finds_points) {
  Polytope polytope;
  Proximity best{-std::numeric_limits<double>::infinity()};
  if (const std::optional<Eigen::Vector3d> normal = polytope.Start(difference)) {
    const Eigen::Vector3d p = SharedPoint(difference);
    return {-std::abs(normal->dot(difference.Support(*normal).w)), p, p, *normal};
  }
  while (true) {
    const Face face = polytope.LowestFace();
    const DifferencePoint support = difference.Support(face.normal);
    if (const double gap = -face.normal.dot(support.w); gap > best.distance) {
      best.distance = gap;
      best.normal = face.normal;
    }
    if (best.distance > enough) return best;
    if (-best.distance - face.height <= kConvergence) break;
    if (polytope.Expand(support)) continue;
    SearchAcrossAxis(difference, Eigen::Vector3d::UnitZ(), best);
    SearchAcrossAxis(difference, difference.X_AB.linear().col(2), best);
    break;
  }
  if (!finds_points) return best;
  best.p_A = polytope.NearestTo(-best.distance * best.normal).p_A;
  best.p_B = best.p_A + best.distance * best.normal;
  return best;
}

}  // namespace nearmiss::runtime
