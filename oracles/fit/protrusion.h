#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss::exact {
struct Solid;
}

namespace nearmiss::fit {

/// Metres. How closely a protrusion is settled: with a cylinder's 10 µm, inside the 0.1 mm that
/// is promised.
constexpr double kProtrusionTolerance = 50e-6;

/// The greatest signed distance of any point of the truth from the nearest shape of the model.
/// Where it is negative, every point lies at least that deep in some shape.
struct Protrusion {
  double upper = 0;  ///< Proven, rounding included.
  double lower = 0;  ///< What `p_B`, a point of the truth, attains.
  Eigen::Vector3d p_B = Eigen::Vector3d::Zero();
  bool tight = true;  ///< False if the budget ran out with the two further apart than was asked.
};

struct ProtrusionQuestion {
  double tolerance = kProtrusionTolerance;
  /// If the protrusion is just under this, it is settled finely enough to show that.
  std::optional<double> goal = {};
  std::int64_t patches = 2'000'000;
};

/// A body's truth, prepared for measuring against models, as docs/proof.md argues. It covers whole
/// triangles and the insides of solids. Immutable, so threads may share it.
class ProtrusionGauge {
 public:
  /// One shape of the truth.
  struct TruthShape {
    Shape shape;
    std::shared_ptr<const exact::Solid> solid;  ///< Null for a sphere or a capsule.
  };

  /// `whole`, the oracle's solid of these shapes, may save building another.
  explicit ProtrusionGauge(std::span<const Shape> truth,
                           const std::shared_ptr<const exact::Solid>& whole = nullptr);

  /// `model` is not empty. Its meshes count as their convex hulls.
  [[nodiscard]] Protrusion Measure(std::span<const Shape> model,
                                   const ProtrusionQuestion& question = {}) const;

 private:
  std::vector<TruthShape> truth_shapes_;
};

}  // namespace nearmiss::fit
