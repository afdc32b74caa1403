#pragma once

#include <array>
#include <vector>

#include "oracles/fit/polygon_clip.h"

namespace nearmiss::fit {

/// A convex polygon or polyhedron, as its corners. Each corner names the three planes that meet in
/// it, so edges are known without any arithmetic, and rounding cannot lose one.
class Patch {
 public:
  struct Corner {
    Eigen::Vector3d p;
    std::array<int, 3> planes;
  };

  explicit Patch(const std::array<Eigen::Vector3d, 3>& triangle)
      : corners_{{triangle[0], {0, 1, 2}}, {triangle[1], {0, 2, 3}}, {triangle[2], {0, 3, 1}}} {}

  Patch(const Eigen::AlignedBox3d& box, const Eigen::Isometry3d& X_BO) {
    corners_.reserve(8);
    for (int i = 0; i < 8; ++i) {
      corners_.push_back({X_BO * box.corner(Eigen::AlignedBox3d::CornerType(i)),
                          {i % 2, 2 + i / 2 % 2, 4 + i / 4}});
    }
  }

  /// The piece within the half-space, and the rest. Either may be empty.
  [[nodiscard]] std::array<Patch, 2> Split(const HalfSpace& plane) const {
    std::array<Patch, 2> pieces = {Patch(cuts_ + 1), Patch(cuts_ + 1)};
    for (Patch& piece : pieces) piece.corners_.reserve(corners_.size() + 2);
    for (const Corner& corner : corners_) {
      pieces[plane.Excess(corner.p) > 0 ? 1 : 0].corners_.push_back(corner);
    }
    const std::size_t within = pieces[0].corners_.size();
    const std::size_t beyond = pieces[1].corners_.size();
    for (std::size_t i = 0; i < within; ++i) {
      for (std::size_t j = 0; j < beyond; ++j) {
        const Corner& from = pieces[0].corners_[i];
        const Corner& to = pieces[1].corners_[j];
        Corner crossing{from.p, {}};
        std::size_t shared = 0;
        for (const int id : from.planes) {
          if (id == to.planes[0] || id == to.planes[1] || id == to.planes[2]) {
            crossing.planes[shared++] = id;
          }
        }
        if (shared < 2) continue;
        const double below = plane.Excess(from.p);
        crossing.p += below / (below - plane.Excess(to.p)) * (to.p - from.p);
        crossing.planes[2] = kFirstCut + cuts_;
        for (Patch& piece : pieces) piece.corners_.push_back(crossing);
      }
    }
    return pieces;
  }

  /// The plane midway between two corners that lie about as far apart as any.
  [[nodiscard]] HalfSpace Bisector() const {
    const Eigen::Vector3d a = FarthestFrom(Center());
    const Eigen::Vector3d b = FarthestFrom(a);
    const Eigen::Vector3d normal = (b - a).normalized();
    return {normal, normal.dot(a + b) / 2};
  }

  [[nodiscard]] Eigen::Vector3d Center() const {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const Corner& corner : corners_) sum += corner.p;
    return sum / static_cast<double>(corners_.size());
  }

  [[nodiscard]] Eigen::Vector3d FarthestFrom(const Eigen::Vector3d& p) const {
    return std::ranges::max(corners_, {}, [&](const Corner& c) { return (c.p - p).squaredNorm(); })
        .p;
  }

  /// The least and the greatest excess over the plane.
  [[nodiscard]] std::pair<double, double> Span(const HalfSpace& plane) const {
    std::pair span(plane.Excess(corners_.front().p), plane.Excess(corners_.front().p));
    for (const Corner& corner : corners_) {
      const double excess = plane.Excess(corner.p);
      span = {std::min(span.first, excess), std::max(span.second, excess)};
    }
    return span;
  }

  [[nodiscard]] const std::vector<Corner>& corners() const { return corners_; }
  /// How many splits led to it.
  [[nodiscard]] int cuts() const { return cuts_; }

 private:
  static constexpr int kFirstCut = 6;  // After the planes of a box.

  explicit Patch(int cuts) : cuts_(cuts) {}

  std::vector<Corner> corners_;
  int cuts_ = 0;
};

}  // namespace nearmiss::fit
