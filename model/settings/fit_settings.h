#pragma once

#include <cstdint>
#include <optional>

namespace nearmiss {

// The initialisers are the campaign file's defaults.

enum class FitShapes : std::uint8_t { kHybrid, kSpheres, kCapsules };

struct FitSettings {
  int max_shapes = 16;        ///< Of a hybrid model, for each mesh.
  int max_faces = 32;         ///< For each hull.
  double least_gain = 0.01;   ///< A cut must save this share of the mesh's enclosing volume.
  double round_excess = 0.1;  ///< A sphere or capsule may be this much larger than a hull.

  // For robots' links. Obstacles and payloads always get a hybrid model.
  FitShapes shapes = FitShapes::kHybrid;
  std::optional<double> tolerance = {};  ///< How far a model may stand out from its truth.
  std::optional<int> budget = {};        ///< The most shapes for each robot.
};

}  // namespace nearmiss
