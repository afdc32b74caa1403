#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <string_view>

#include "model/cell/shape.h"

namespace nearmiss {

/// The uniform box that has a mesh's inertia. MuJoCo fits primitives to meshes in its frame I.
struct InertiaBox {
  Eigen::Isometry3d X_MI;
  Eigen::Vector3d half_size;  ///< In rising order.
};

/// `rule` is the mesh's `inertia`: "legacy", "exact" or "shell". Empty if the mesh has no volume.
[[nodiscard]] std::optional<InertiaBox> FindInertiaBox(const TriangleMesh& mesh,
                                                       std::string_view rule);

}  // namespace nearmiss
