// SPDX-License-Identifier: MIT
#pragma once

#include <span>
#include <vector>

#include "oracles/runtime/monitor/pair_watch.h"

namespace nearmiss::runtime {

/// What the monitor works out from the arms' Jacobians and the joints' limits.
class Guidance {
 public:
  /// Both must outlive this.
  Guidance(const Layout& layout, const Tracker& tracker);

  /// A moving robot whose tool has nearly lost a direction of motion, or kNone.
  [[nodiscard]] int SingularRobot();

  /// Whether the joint, at `value` and moving as it does now, is beyond a soft limit.
  [[nodiscard]] bool OverrunsLimit(std::size_t joint_index, double value, double velocity) const;

  /// Joint velocities along the gradient of the distances that are under `goal` beyond their
  /// slowing distance. False if none opens them.
  bool Retreat(std::span<const Gauged* const> near, double goal, std::span<double> velocity);

 private:
  struct Arm {
    int tool = kNone;
    double length = 0;
    int joints = 0;
    int freedom = 0;  ///< The Jacobian's rank away from singularities.
  };

  /// Fills `jacobian_` for the arm's tool, with lengths in arm lengths.
  void FindJacobian(const Tracker& tracker, const Arm& arm);
  [[nodiscard]] int Rank(const Tracker& tracker, const Arm& arm);
  void HoldTool(const Arm& arm);

  const Layout& layout_;
  const Tracker& tracker_;
  std::vector<Arm> arms_;
  Eigen::Matrix<double, 6, Eigen::Dynamic> jacobian_;
  Eigen::VectorXd gradient_;
  Eigen::VectorXd weights_;
  Eigen::VectorXd step_;
};

}  // namespace nearmiss::runtime
