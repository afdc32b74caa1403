#pragma once

#include <optional>
#include <vector>

#include "oracles/fit/patch.h"
#include "oracles/fit/shape_distance.h"

namespace nearmiss::fit {

/// What can be said of f, the signed distance from a model, over one patch.
struct PatchBounds {
  /// `shapes` are those that may be the nearest somewhere on the patch. `slack` covers rounding.
  PatchBounds(const ModelDistance& model, const Patch& patch, const std::vector<int>& shapes,
              double slack);

  struct Rival {
    int shape;
    double at_center;
    HalfSpace tangent = {Eigen::Vector3d::Zero(), 0};
  };

  Eigen::Vector3d center;
  double radius;
  std::vector<Rival> rivals;  ///< The shapes that still may be the nearest; the nearest first.
  double upper;               ///< f is nowhere greater, but for rounding.
  double at_highest_corner;
  Eigen::Vector3d highest_corner;
};

/// Whether f rises along one direction all over the patch, which then holds no local maximum.
[[nodiscard]] bool RisesThroughout(const ModelDistance& model, const PatchBounds& bounds,
                                   double slack);

/// Whether f exceeds `level` all over the patch.
[[nodiscard]] bool ExceedsThroughout(const ModelDistance& model, const Patch& patch,
                                     const PatchBounds& bounds, double level);

/// A flat face of a rival, moved out by `offset`, that leaves more than `room` of the patch on each
/// side. Cuts along faces settle a seam between two shapes at once, where halving never would.
[[nodiscard]] std::optional<HalfSpace> FaceCut(const ModelDistance& model, const Patch& patch,
                                               const PatchBounds& bounds, double offset,
                                               double room);

}  // namespace nearmiss::fit
