#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <vector>

namespace nearmiss::fit {

/// The volume of the convex hull of more and more points, in floating point. It only ever guides a
/// choice, so its rounding can cost tightness and never enclosure.
class GrowingHull {
 public:
  /// `size` is about that of all the points to come.
  explicit GrowingHull(double size) : grain_(1e-5 * size) {}

  void Add(Eigen::Vector3d p) {
    // Clipped points are coplanar by the hundred; a small random offset breaks every tie.
    for (double& coordinate : p) {
      state_ = state_ * 1664525U + 1013904223U;
      coordinate += grain_ * (state_ * 0x1p-32 - 0.5);
    }
    if (points_.empty()) {
      points_ = {p, p + Eigen::Vector3d(grain_, 0, 0), p + Eigen::Vector3d(0, grain_, 0),
                 p + Eigen::Vector3d(0, 0, grain_)};
      for (const auto& [a, b, c] : {std::array{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}) {
        AddFace(a, b, c);
      }
      return;
    }
    edges_.clear();
    std::erase_if(faces_, [&](const Face& face) {
      const double height = face.normal.dot(p) - face.offset;
      if (height <= 0) return false;
      volume_ += height / 6;
      for (int i = 0; i < 3; ++i) edges_.emplace_back(face.corners[i], face.corners[(i + 1) % 3]);
      return true;
    });
    if (edges_.empty()) return;
    points_.push_back(p);
    for (const auto& [from, to] : edges_) {
      if (std::ranges::find(edges_, std::pair(to, from)) != edges_.end()) continue;
      AddFace(from, to, static_cast<int>(points_.size()) - 1);
    }
  }

  [[nodiscard]] double volume() const { return volume_; }

 private:
  struct Face {
    std::array<int, 3> corners;
    Eigen::Vector3d normal;  ///< Twice the area long; the offset is scaled alike.
    double offset;
  };

  void AddFace(int a, int b, int c) {
    const Eigen::Vector3d normal = (points_[b] - points_[a]).cross(points_[c] - points_[a]);
    faces_.push_back({{a, b, c}, normal, normal.dot(points_[a])});
  }

  double grain_;
  std::uint32_t state_ = 1;
  std::vector<Eigen::Vector3d> points_;
  std::vector<Face> faces_;
  std::vector<std::pair<int, int>> edges_;
  double volume_ = 0;
};

}  // namespace nearmiss::fit
