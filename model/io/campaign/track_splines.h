#pragma once

#include "model/io/campaign/joint_tracks.h"

namespace nearmiss {

/// Radians or metres. A spline this near the straight lines differs only by the file's printing.
constexpr double kSameAsLines = 1e-6;

/// Bends each piece as ros2_control's trajectory controller does: into a cubic if both of its ends
/// have a velocity, and a quintic if they have an acceleration too. It notes each column that it
/// does not follow, and each overshoot of a joint's limits.
void BendTracks(const Setting& table, ScenarioKind kind, const Cell& cell, const JointTable& rows,
                bool is_timed, JointTracks& read);

}  // namespace nearmiss
