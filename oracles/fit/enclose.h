#pragma once

#include <vector>

#include "model/cell/cell.h"
#include "model/settings/fit_settings.h"

namespace nearmiss::fit {

/// Metres by which a fitted shape clears its points. It covers the rounding of clipping and
/// placing them, with orders of magnitude to spare.
constexpr double kFitClearance = 1e-6;

/// A round shape that is this many times as long as it is wide is a boom.
constexpr double kBoomSlenderness = 4;

/// The points within `radius` of the segment from `center - half` to `center + half`.
[[nodiscard]] Shape RoundShape(const Eigen::Vector3d& center, const Eigen::Vector3d& half,
                               double radius);

/// One convex shape around the points: a sphere or a capsule if that costs little volume, and
/// otherwise a hull of at most `settings.max_faces` faces.
[[nodiscard]] Shape Enclose(const std::vector<Eigen::Vector3d>& points,
                            const FitSettings& settings);

}  // namespace nearmiss::fit
