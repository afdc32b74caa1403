#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/cell/shape.h"
#include "oracles/fit/polygon_clip.h"

namespace nearmiss::fit {

/// The signed distance from one shape of a model, in its body's frame. A mesh counts as its convex
/// hull, so the function is convex, and changes by no more than its argument moves. It shares no
/// code with the checkers, whose shapes it is used to judge.
class ShapeDistance {
 public:
  explicit ShapeDistance(const Shape& shape);

  [[nodiscard]] double At(const Eigen::Vector3d& p) const;
  /// The same if that is at most `limit`, and otherwise some value above `limit`.
  [[nodiscard]] double AtMost(const Eigen::Vector3d& p, double limit) const;

  /// A supporting plane, whose excess is nowhere above the distance and meets it at `p`.
  [[nodiscard]] HalfSpace Tangent(const Eigen::Vector3d& p) const;
  /// The supporting planes of its flat faces.
  [[nodiscard]] const std::vector<HalfSpace>& faces() const { return faces_; }
  /// No point of it is further from the body's origin.
  [[nodiscard]] double extent() const { return center_.norm() + ball_radius_; }

 private:
  enum class Kind : std::uint8_t { kRound, kBox, kCylinder, kHull };

  struct Facet {
    std::array<Eigen::Vector3d, 3> corners;
    int face;  ///< Negative in a hull without volume.
  };

  void TakeHull(const TriangleMesh& mesh, const Eigen::Isometry3d& X_BG);
  [[nodiscard]] Eigen::Vector3d NearestOnHull(const Eigen::Vector3d& p) const;
  [[nodiscard]] Eigen::Vector3d Gradient(const Eigen::Vector3d& p) const;
  [[nodiscard]] double Support(const Eigen::Vector3d& normal) const;
  [[nodiscard]] const HalfSpace& HighestFace(const Eigen::Vector3d& p) const;

  Kind kind_ = Kind::kRound;
  Eigen::Vector3d center_;
  Eigen::Matrix3d R_BG_;
  Eigen::Vector3d half_ = Eigen::Vector3d::Zero();  ///< Of a box; otherwise z is half the length.
  double radius_ = 0;
  double ball_radius_ = 0;
  double doubt_ = 0;  ///< A facet may lie this far from the plane of its face.
  std::vector<HalfSpace> faces_;
  std::vector<Eigen::Vector3d> vertices_;
  std::vector<Facet> facets_;
};

/// The least signed distance from any of a model's shapes.
class ModelDistance {
 public:
  explicit ModelDistance(std::span<const Shape> model) : shapes_(model.begin(), model.end()) {}

  /// That distance, and the shape that has it. Infinite without shapes.
  [[nodiscard]] std::pair<double, int> Nearest(const Eigen::Vector3d& p) const;
  [[nodiscard]] double At(const Eigen::Vector3d& p) const { return Nearest(p).first; }
  [[nodiscard]] const std::vector<ShapeDistance>& shapes() const { return shapes_; }

 private:
  std::vector<ShapeDistance> shapes_;
};

}  // namespace nearmiss::fit
