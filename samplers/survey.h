#pragma once

#include <mutex>
#include <vector>

#include "oracles/api/probe.h"
#include "samplers/random_stream.h"

namespace nearmiss {

/// A place on a body's truth, and the way out of the body there.
struct Spot {
  Eigen::Vector3d p_B = Eigen::Vector3d::Zero();
  Eigen::Vector3d n_B = Eigen::Vector3d::UnitZ();
};

/// Where a body is worth touching.
struct Landmarks {
  double size = 0;  ///< Half its box's middle side: the scale on which its surface turns.
  Eigen::Vector3d center_B;
  Eigen::Vector3d long_axis_B;
  std::vector<Spot> surface;   ///< Evenly by area.
  double spacing = 0;          ///< Of those.
  std::vector<Spot> extremes;  ///< Corners of its convex hull.
  std::vector<Spot> studs;     ///< Above the surface around them; the highest first.

  /// Any of the three kinds.
  [[nodiscard]] Spot Pick(RandomStream& random) const;
};

/// Studies each body when it is first asked about. Callable from many threads, and the answers
/// depend on the cell alone.
class Survey {
 public:
  /// The cell must outlive this.
  explicit Survey(const Cell& cell) : cell_(cell), entries_(cell.bodies.size()) {}

  [[nodiscard]] const Landmarks& Of(int body) const;
  /// Where the truth sticks out of the model, the furthest first. None if there is no model.
  [[nodiscard]] const std::vector<Spot>& Protrusions(int body, Probe& probe) const;

 private:
  struct Entry {
    std::once_flag surveyed;
    Landmarks landmarks;
    std::once_flag compared;
    std::vector<Spot> protrusions;
  };

  const Cell& cell_;
  mutable std::vector<Entry> entries_;
};

/// One of the spots, more likely an early one. There must be some.
[[nodiscard]] const Spot& PickEarly(const std::vector<Spot>& spots, RandomStream& random);

}  // namespace nearmiss
