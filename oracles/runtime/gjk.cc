// SPDX-License-Identifier: MIT
#include "oracles/runtime/minkowski.h"

// Gilbert, Johnson and Keerthi, "A fast procedure for computing the distance between complex
// objects in three-dimensional space", 1988.

namespace nearmiss::runtime {
namespace {

// Polytopes need about ten; a cylinder halves its error with each.
constexpr int kMostIterations = 200;

/// The point of a simplex that is nearest to the origin, as weights of its corners.
struct Blend {
  std::array<double, 4> weights{};
  double distance_sq = std::numeric_limits<double>::infinity();
};

using Points = std::array<DifferencePoint, 4>;

Blend Nearer(const Blend& a, const Blend& b) { return b.distance_sq < a.distance_sq ? b : a; }

Blend OnEdge(const Points& p, int i, int j) {
  const Eigen::Vector3d edge = p[j].w - p[i].w;
  const double along = -p[i].w.dot(edge);
  const double share = along <= 0 ? 0 : std::min(along / edge.squaredNorm(), 1.0);
  Blend blend{{}, (p[i].w + share * edge).squaredNorm()};
  blend.weights[i] = 1 - share;
  blend.weights[j] = share;
  return blend;
}

Blend OnFace(const Points& p, int i, int j, int k) {
  const Eigen::Vector3d u = p[j].w - p[i].w;
  const Eigen::Vector3d v = p[k].w - p[i].w;
  const Eigen::Vector3d normal = u.cross(v);
  const double area_sq = normal.squaredNorm();
  const double share_j = v.cross(p[i].w).dot(normal);
  const double share_k = p[i].w.cross(u).dot(normal);
  const double share_i = area_sq - share_j - share_k;
  Blend blend;
  if (share_i <= 0) blend = Nearer(blend, OnEdge(p, j, k));
  if (share_j <= 0) blend = Nearer(blend, OnEdge(p, i, k));
  if (share_k <= 0) blend = Nearer(blend, OnEdge(p, i, j));
  if (share_i > 0 && share_j > 0 && share_k > 0) {
    blend.weights[i] = share_i / area_sq;
    blend.weights[j] = share_j / area_sq;
    blend.weights[k] = share_k / area_sq;
    blend.distance_sq = (p[i].w + blend.weights[j] * u + blend.weights[k] * v).squaredNorm();
  }
  return blend;
}

Blend InTetrahedron(const Points& p) {
  Blend blend;
  bool inside = true;
  for (int apex = 0; apex < 4; ++apex) {
    const int i = (apex + 1) % 4;
    const int j = (apex + 2) % 4;
    const int k = (apex + 3) % 4;
    const Eigen::Vector3d normal = (p[j].w - p[i].w).cross(p[k].w - p[i].w);
    const double apex_height = normal.dot(p[apex].w - p[i].w);
    // The sides of a flat tetrahedron are noise, so all of its faces are tried.
    const bool is_flat = apex_height * apex_height <= 1e-24 * normal.squaredNorm();
    if (!is_flat && apex_height * normal.dot(p[i].w) < 0) continue;
    inside = false;
    blend = Nearer(blend, OnFace(p, i, j, k));
  }
  return inside ? Blend{{0.25, 0.25, 0.25, 0.25}, 0} : blend;
}

}  // namespace

DifferencePoint Simplex::Reduce() {
  if (size == 1) return points[0];
  const Blend blend = size == 2   ? OnEdge(points, 0, 1)
                      : size == 3 ? OnFace(points, 0, 1, 2)
                                  : InTetrahedron(points);
  DifferencePoint nearest{Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero()};
  int kept = 0;
  for (int i = 0; i < size; ++i) {
    if (blend.weights[i] <= 0) continue;
    nearest.w += blend.weights[i] * points[i].w;
    nearest.p_A += blend.weights[i] * points[i].p_A;
    points[kept++] = points[i];
  }
  size = kept;
  return nearest;
}

std::optional<Proximity> FindSeparation(const Difference& difference, double enough,
                                        Simplex* last) {
  Simplex own;
  Simplex& simplex = last != nullptr ? *last : own;
  simplex.size = 0;
  Proximity best{-std::numeric_limits<double>::infinity()};
  const Eigen::Vector3d centres = difference.X_AB.translation();
  Eigen::Vector3d normal = centres.norm() > kConvergence ? centres.normalized() : best.normal;
  double upper = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const DifferencePoint support = difference.Support(normal);
    if (const double gap = -normal.dot(support.w); gap > best.distance) {
      best.distance = gap;
      best.normal = normal;
    }
    if (best.distance > enough || upper - best.distance <= kConvergence) return best;

    simplex.points[simplex.size++] = support;
    const DifferencePoint nearest = simplex.Reduce();
    upper = nearest.w.norm();
    if (simplex.size == 4 || upper <= kConvergence) return std::nullopt;
    best.p_A = nearest.p_A;
    best.p_B = nearest.p_A - nearest.w;
    normal = -nearest.w / upper;
    if (simplex.size == 3) {  // A face's own normal is far less noisy than a short gap's direction.
      const auto& p = simplex.points;
      const Eigen::Vector3d across = (p[1].w - p[0].w).cross(p[2].w - p[0].w).normalized();
      if (std::abs(across.dot(normal)) > 0.99) normal = across.dot(normal) > 0 ? across : -across;
    }
  }
  return best.distance > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace nearmiss::runtime
