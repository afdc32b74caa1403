#pragma once

namespace nearmiss {

// The initialisers are the campaign file's defaults.

struct FitSettings {
  int max_shapes = 16;        ///< For each mesh.
  int max_faces = 32;         ///< For each hull.
  double least_gain = 0.01;   ///< A cut must save this share of the mesh's enclosing volume.
  double round_excess = 0.1;  ///< A sphere or capsule may be this much larger than a hull.
};

}  // namespace nearmiss
