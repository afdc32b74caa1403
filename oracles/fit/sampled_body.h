#pragma once

#include <random>
#include <span>
#include <vector>

#include "base/named.h"
#include "model/cell/shape.h"
#include "oracles/exact/solid.h"

namespace nearmiss::fit {

/// Random numbers for the fitter's searches. They are the same with any standard library.
class FitRandom {
 public:
  explicit FitRandom(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double Next() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  /// An index, drawn in proportion to its weight.
  std::size_t Weighted(const std::vector<double>& weights);
  Eigen::Vector3d Direction();

 private:
  std::mt19937_64 engine_;
};

/// A point outside a body, and how far outside.
struct Standoff {
  Eigen::Vector3d p;
  double gap;
};

/// A body's truth, sampled for fitting. Nothing here is relied on for enclosure.
class SampledBody {
 public:
  explicit SampledBody(std::span<const Shape> truth);

  [[nodiscard]] const exact::Solid& solid() const { return solid_; }
  [[nodiscard]] double area() const { return area_; }
  [[nodiscard]] double radius() const { return solid_.tree.radius; }

  /// About `count` points spread over the surface, its corners and edges first, and some within.
  [[nodiscard]] std::vector<Eigen::Vector3d> PointsToCover(int count) const;

  /// Points of the triangles that the model leaves outside: in each cell of a grid that cuts the
  /// surface into about `cells`, the one furthest out, to within `tolerance`.
  [[nodiscard]] std::vector<Eigen::Vector3d> PointsOutside(std::span<const Shape> model, int cells,
                                                           double tolerance) const;

  /// About `count` points, spread evenly around the body at about `gap`.
  [[nodiscard]] std::vector<Standoff> PointsAround(int count, double gap) const;

  /// Points of the model's surface with their distances from the truth, the furthest first.
  [[nodiscard]] std::vector<Standoff> Excesses(std::span<const Shape> model) const;

 private:
  /// Whether the point is walled in on nearly all sides. That gives an open mesh an inside.
  [[nodiscard]] bool IsWalledIn(const Eigen::Vector3d& p) const;
  void FindWalledIn();
  [[nodiscard]] Eigen::Array3i VoxelOf(const Eigen::Vector3d& p) const;
  [[nodiscard]] std::size_t IndexOf(const Eigen::Array3i& voxel) const;

  exact::Solid solid_;
  double area_ = 0;
  Eigen::AlignedBox3d extent_;
  double voxel_ = 0;
  Eigen::Array3i voxels_ = Eigen::Array3i::Zero();
  std::vector<std::uint8_t> escapes_;  ///< For each voxel, the directions that lead out.
};

}  // namespace nearmiss::fit
