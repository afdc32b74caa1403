#pragma once

#include <mutex>
#include <vector>

#include "oracles/api/probe.h"
#include "samplers/random_stream.h"

namespace nearmiss {

/// A point on a body's truth, and the outward normal there.
struct SurfacePoint {
  Eigen::Vector3d p_B = Eigen::Vector3d::Zero();
  Eigen::Vector3d n_B = Eigen::Vector3d::UnitZ();
};

/// Points of a body that are likely to show a miss when touched.
struct Landmarks {
  double size = 0;  ///< Half its box's middle side: the scale on which its surface turns.
  Eigen::Vector3d center_B;
  Eigen::Vector3d long_axis_B;
  std::vector<SurfacePoint> surface;   ///< Evenly by area.
  double spacing = 0;                  ///< Of those.
  std::vector<SurfacePoint> extremes;  ///< Corners of its convex hull.
  std::vector<SurfacePoint> bumps;     ///< Above the surface around them; the highest first.

  /// Any of the three kinds.
  [[nodiscard]] SurfacePoint Pick(RandomStream& random) const;
};

/// Finds each body's landmarks on first use. Callable from many threads, and the answers
/// depend on the cell alone.
class LandmarkCache {
 public:
  /// The cell must outlive this.
  explicit LandmarkCache(const Cell& cell) : cell_(cell), entries_(cell.bodies.size()) {}

  [[nodiscard]] const Landmarks& Of(int body) const;
  /// Where the truth sticks out of the model, the furthest first. None if there is no model.
  [[nodiscard]] const std::vector<SurfacePoint>& Protrusions(int body, Probe& probe) const;

 private:
  struct Entry {
    std::once_flag landmarks_found;
    Landmarks landmarks;
    std::once_flag protrusions_found;
    std::vector<SurfacePoint> protrusions;
  };

  const Cell& cell_;
  mutable std::vector<Entry> entries_;
};

/// One of the points, more likely an early one. There must be some.
[[nodiscard]] const SurfacePoint& PickEarly(const std::vector<SurfacePoint>& surface_points,
                                            RandomStream& random);

}  // namespace nearmiss
