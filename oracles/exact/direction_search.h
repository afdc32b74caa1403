#pragma once

#include <Eigen/Geometry>
#include <array>

namespace nearmiss::exact {

/// Steers towards the direction in which two convex sets are furthest apart, as Gilbert, Johnson
/// and Keerthi do. It only proposes directions, so its errors cost time and nothing else.
class DirectionSearch {
 public:
  /// Takes in a vector from one set to the other, and returns the shortest blend of it and those
  /// kept so far. That is zero if they surround the origin.
  [[gnu::always_inline]] Eigen::Vector3d Add(const Eigen::Vector3d& w) {
    Blend best{w, 0, 0, 0};
    if (count_ == 1) best = OnEdge(w, 0);
    if (count_ == 2) best = OnFace(w, 0, 1);
    if (count_ == 3) best = InCone(w);
    kept_ = {w, kept_[best.first], kept_[best.second]};
    count_ = best.others + 1;
    return best.nearest;
  }

 private:
  /// Of the new vector and up to two kept ones.
  struct Blend {
    Eigen::Vector3d nearest;
    int others;
    int first;
    int second;
  };

  [[nodiscard, gnu::always_inline]] Blend OnEdge(const Eigen::Vector3d& w, int i) const {
    const Eigen::Vector3d edge = kept_[i] - w;
    const double along = -w.dot(edge);
    if (along <= 0) return {w, 0, 0, 0};
    return {w + std::min(along / edge.squaredNorm(), 1.0) * edge, 1, i, 0};
  }

  [[nodiscard, gnu::always_inline]] Blend OnFace(const Eigen::Vector3d& w, int i, int j) const {
    const Eigen::Vector3d u = kept_[i] - w;
    const Eigen::Vector3d v = kept_[j] - w;
    const Eigen::Vector3d normal = u.cross(v);
    const bool needs_i = v.cross(w).dot(normal) > 0;
    const bool needs_j = w.cross(u).dot(normal) > 0;
    if (needs_i && needs_j) return {w.dot(normal) / normal.squaredNorm() * normal, 2, i, j};
    return OnEdge(w, !needs_j && w.dot(u) < 0 ? i : j);
  }

  [[nodiscard]] Blend InCone(const Eigen::Vector3d& w) const {
    Blend best{Eigen::Vector3d::Zero(), 0, 0, 0};
    bool inside = true;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const Eigen::Vector3d normal = (kept_[i] - w).cross(kept_[j] - w);
      if (normal.dot(kept_[(i + 2) % 3] - w) * normal.dot(w) < 0) continue;
      const Blend blend = OnFace(w, i, j);
      if (inside || blend.nearest.squaredNorm() < best.nearest.squaredNorm()) best = blend;
      inside = false;
    }
    return best;
  }

  std::array<Eigen::Vector3d, 3> kept_ = {Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(),
                                          Eigen::Vector3d::Zero()};
  int count_ = 0;
};

}  // namespace nearmiss::exact
