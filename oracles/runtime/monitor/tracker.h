// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <span>
#include <vector>

#include "oracles/runtime/block.h"
#include "oracles/runtime/monitor/layout.h"
#include "oracles/runtime/monitor/snapshot.h"

namespace nearmiss::runtime {

/// Seconds of travel at the present speeds that a stop, a pause, and the milder levels look ahead.
using Horizons = std::array<double, 3>;
constexpr std::size_t kStopHorizon = 0;
constexpr std::size_t kPauseHorizon = 1;
constexpr std::size_t kMildHorizon = 2;

/// Follows the snapshots: where each part is, and bounds on how far it has moved and will move.
class Tracker {
 public:
  /// The layout must outlive this.
  explicit Tracker(const Layout& layout);

  /// Bounds on any point of a part, seen from one of the frames above it.
  struct Travel {
    double odometer = 0;  ///< Metres travelled so far.
    double speed = 0;
    double spin = 0;
    double noise = 0;
  };

  struct Placement {
    bool present = true;
    bool as_built = true;
    int holder = kNone;
    int robot = kNone;
    Mechanism::Mount mount;
    double own_speed = 0;
    CapsuleBound bound_B;
    Eigen::Isometry3d X_WB;
    CapsuleBound bound_W;
    double held_allowance = 0;  ///< Beyond its holder's.
  };

  [[nodiscard]] bool Accepts(const Snapshot& snapshot) const;
  /// `age` is how old the snapshot is. Returns the parts whose mounts changed.
  std::span<const int> Update(const Snapshot& snapshot, double age);

  [[nodiscard]] const Placement& placement(int part) const { return placements_[part]; }
  [[nodiscard]] std::span<const Convex> shapes(int part) const;
  /// For each part, a row with an entry for each depth of frame.
  [[nodiscard]] int TravelIndex(int part, int depth) const {
    return part * (layout_.deepest + 1) + depth;
  }
  [[nodiscard]] const Travel& travel(int index) const { return travels_[index]; }
  [[nodiscard]] const Horizons& horizons() const { return horizons_; }
  [[nodiscard]] double Allowance(const Mechanism::Allowance& allowance) const {
    return block_.Allowance(allowance, 0);
  }
  [[nodiscard]] const Eigen::Isometry3d& Pose(int frame) const { return X_WF_[frame]; }
  /// Whether PoseAt can be used.
  [[nodiscard]] bool sees_ahead() const { return sees_ahead_; }
  [[nodiscard]] Eigen::Isometry3d PoseAt(int frame, std::size_t horizon) const {
    return block_.Pose(frame, 1 + horizon);
  }
  [[nodiscard]] std::span<const double> q() const { return {poses_.data(), velocity_.size()}; }
  [[nodiscard]] std::span<const double> velocity() const { return velocity_; }

  /// Calls `visit(joint, turn, shift)` with what a unit of each joint above the frame does to it at
  /// the point.
  template <class Visit>
  void ForEachJoint(int index, const Eigen::Vector3d& p_W, Visit visit) const {
    for (; index != 0; index = layout_.mechanism.frames[index].parent) {
      const Mechanism::Frame& frame = layout_.mechanism.frames[index];
      const Eigen::Vector3d axis = frame.multiplier * X_WF_[index].linear().col(2);
      if (frame.slides) {
        visit(frame.joint, Eigen::Vector3d::Zero().eval(), axis);
      } else {
        visit(frame.joint, axis, axis.cross(p_W - X_WF_[index].translation()).eval());
      }
    }
  }

 private:
  [[nodiscard]] bool Accepts(const BodyChange& change) const;
  void Mount(int part_index, const BodyChange* change);
  void LookAhead(double age);
  void Follow(int part);
  [[nodiscard]] double HeldAllowance(int part) const;

  const Layout& layout_;
  Block block_;
  std::vector<Eigen::Isometry3d> X_WF_;
  std::vector<Placement> placements_;
  std::vector<Convex> spare_shapes_;
  std::vector<Travel> travels_;
  std::vector<BodyChange> changes_;
  std::vector<int> remounted_;

  Horizons horizons_{};
  bool sees_ahead_ = true;
  std::vector<double> poses_;  ///< The configuration, then one for each horizon.
  std::vector<double> velocity_;
  std::vector<double> ahead_;  ///< The velocities that, over a horizon, give each joint's travel.
  std::vector<double> moved_;  ///< Since the last snapshot.
};

}  // namespace nearmiss::runtime
