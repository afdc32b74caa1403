#pragma once

#include <algorithm>

#include "model/cell/cell.h"
#include "model/geometry/joint_path.h"

namespace nearmiss {

/// A free payload's joints are x, y, z, roll, pitch and yaw, one after another.
constexpr int kPayloadJoints = 6;

/// The fixed link from which a free payload's joints hang.
[[nodiscard]] inline int FrameLinkOf(const Cell& cell, int body) {
  return cell.bodies[body].link - kPayloadJoints;
}

/// The index of its x, which moves the next link.
[[nodiscard]] inline int FirstJointOf(const Cell& cell, int body) {
  return cell.links[FrameLinkOf(cell, body) + 1].joint;
}

/// The first knot at or after `time`, or else the last. A released payload rests until then.
[[nodiscard]] inline std::size_t KnotFrom(const JointPath& path, double time) {
  return std::lower_bound(path.times.begin(), path.times.end() - 1, time) - path.times.begin();
}

}  // namespace nearmiss
