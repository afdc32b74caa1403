#pragma once

#include <span>

#include "model/cell/cell.h"
#include "reports/record/run_record.h"

namespace nearmiss {

[[nodiscard]] PoseRecord ToPoseRecord(const Eigen::Isometry3d& X);

/// Gives the record's bodies their shapes for the 3D view, and their poses from the links' at the
/// zero pose. Meshes are simplified to share a budget of triangles that keeps the report small.
void AddDisplay(const Cell& cell, std::span<const Eigen::Isometry3d> X_WL, PartRecord& record);

}  // namespace nearmiss
