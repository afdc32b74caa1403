// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/api/envelope.h"

namespace nearmiss::runtime {

using Primitive = std::variant<Sphere, Capsule, Cylinder, Box>;

/// How a body differs from the cell's description.
struct BodyChange {
  enum class Kind : std::uint8_t { kAbsent, kPlaced, kHeld };

  int body = kNone;
  Kind kind = Kind::kAbsent;
  int holder = kNone;
  Eigen::Isometry3d X_HB = Eigen::Isometry3d::Identity();  ///< H is the holder, or the world.
  double speed = 0;                                        ///< Of a placed body's fastest point.
  Primitive shape = {};                                    ///< Of a spare obstacle.

  bool operator==(const BodyChange& other) const {
    return body == other.body && kind == other.kind && holder == other.holder &&
           X_HB.matrix() == other.X_HB.matrix() && speed == other.speed && shape == other.shape;
  }
};

/// All that the monitor is told of one instant. One from Monitor::MakeSnapshot never allocates.
/// A body that cannot be changed in the way asked makes the input invalid, which is a stop.
struct Snapshot {
  double time = -kInfinity;  ///< When it was measured, on the clock of Monitor::Cycle.
  std::vector<double> q;
  std::vector<double> velocity;
  int phase = 0;  ///< The task's, for events.
  std::vector<BodyChange> changes;

  /// `body` is Monitor::SpareObstacle(i).
  void Add(int body, const Primitive& shape, const Eigen::Isometry3d& X_WB, double speed = 0) {
    Change(body) = {body, BodyChange::Kind::kPlaced, kNone, X_WB, speed, shape};
  }
  /// Puts an obstacle or a free payload at a pose.
  void Move(int body, const Eigen::Isometry3d& X_WB, double speed = 0) {
    Add(body, Primitive(Change(body).shape), X_WB, speed);
  }
  void Remove(int body) { Change(body) = {body}; }
  /// A free payload rides on a robot's body H, and flexes with it.
  void Grasp(int body, int holder, const Eigen::Isometry3d& X_HB) {
    Change(body) = {body, BodyChange::Kind::kHeld, holder, X_HB};
  }
  /// Back to the cell's description: a released payload is where its own joints say.
  void Restore(int body) {
    std::erase_if(changes, [&](const BodyChange& change) { return change.body == body; });
  }

 private:
  BodyChange& Change(int body) {
    const auto found = std::ranges::find(changes, body, &BodyChange::body);
    return found == changes.end() ? changes.emplace_back(BodyChange{body}) : *found;
  }
};

}  // namespace nearmiss::runtime
