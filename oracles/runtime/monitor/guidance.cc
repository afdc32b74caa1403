// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/guidance.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace nearmiss::runtime {
namespace {

using Square6 = Eigen::Matrix<double, 6, 6>;
using Twist = Eigen::Matrix<double, 6, 1>;

// Poses at which an arm's ordinary rank is sought.
constexpr int kRankTrials = 8;
// An arm with no more joints than this places a point, and its tool's turn does not count.
constexpr int kPlacingJoints = 3;
// Of the Jacobian's scale. It keeps the projection finite at a singularity.
constexpr double kProjectionDamping = 1e-12;
// Of the opening speed without the held tools. Less is rounding, not a null space.
constexpr double kLeastOpening = 1e-6;

/// By Sylvester's law, from the signs of the pivots.
int PositiveEigenvalues(Square6 matrix) {
  int count = 0;
  for (int k = 0; k < 6; ++k) {
    const double pivot = matrix(k, k);
    if (pivot == 0) continue;
    count += pivot > 0 ? 1 : 0;
    const Twist column = matrix.col(k);
    matrix.noalias() -= (column / pivot) * column.transpose();
  }
  return count;
}

}  // namespace

Guidance::Guidance(const Layout& layout, const Tracker& tracker)
    : layout_(layout),
      tracker_(tracker),
      arms_(layout.robots),
      jacobian_(6, layout.joints.size()),
      gradient_(layout.joints.size()),
      weights_(layout.joints.size()),
      step_(layout.joints.size()) {
  for (const int index : layout.movers) {
    const Layout::Part& part = layout.parts[index];
    if (part.robot == kNone || layout.depths[part.mount.frame] <= arms_[part.robot].joints)
      continue;
    Arm& arm = arms_[part.robot] = {index, (part.mount.X_FB * part.bound_B.center).norm(),
                                    layout.depths[part.mount.frame]};
    for (int frame = part.mount.frame; layout.depths[frame] > 1;
         frame = layout.mechanism.frames[frame].parent) {
      arm.length += layout.mechanism.frames[frame].X_PF.translation().norm();
    }
    if (arm.length == 0) arm.length = 1;
  }
  Tracker trial(layout);
  Snapshot snapshot{0, {}, std::vector<double>(layout.joints.size()), 0, {}};
  double share = 0;
  for (int i = 0; i < kRankTrials; ++i) {
    snapshot.q.clear();
    for (const Joint& joint : layout.joints) {
      share = std::fmod(share + std::numbers::phi, 1);
      snapshot.q.push_back(std::lerp(joint.lower, joint.upper, share));
    }
    trial.Update(snapshot, 0);
    for (Arm& arm : arms_) {
      if (arm.joints > 1) arm.freedom = std::max(arm.freedom, Rank(trial, arm));
    }
  }
}

void Guidance::FindJacobian(const Tracker& tracker, const Arm& arm) {
  const Tracker::Placement& tool = tracker.placement(arm.tool);
  jacobian_.setZero();
  tracker.ForEachJoint(tool.mount.frame, tool.bound_W.center,
                       [&](int joint, const Eigen::Vector3d& turn, const Eigen::Vector3d& shift) {
                         jacobian_.col(joint).head<3>() += shift / arm.length;
                         jacobian_.col(joint).tail<3>() += turn;
                       });
}

int Guidance::Rank(const Tracker& tracker, const Arm& arm) {
  FindJacobian(tracker, arm);
  Square6 gram = -std::pow(layout_.settings.singularity, 2) * Square6::Identity();
  for (Eigen::Index joint = 0; joint < jacobian_.cols(); ++joint) {
    Twist column = jacobian_.col(joint);
    if (column.isZero(0)) continue;
    if (layout_.joints[joint].motion == Motion::kSlides) column *= arm.length;
    if (arm.joints <= kPlacingJoints) column.tail<3>().setZero();
    gram.noalias() += column * column.transpose();
  }
  return PositiveEigenvalues(gram);
}

int Guidance::SingularRobot() {
  if (layout_.settings.singularity == 0) return kNone;
  for (int robot = 0; robot < std::ssize(arms_); ++robot) {
    const Arm& arm = arms_[robot];
    if (arm.freedom == 0 || tracker_.travel(tracker_.TravelIndex(arm.tool, 0)).speed == 0) continue;
    if (Rank(tracker_, arm) < arm.freedom) return robot;
  }
  return kNone;
}

bool Guidance::OverrunsLimit(std::size_t index, double value, double velocity) const {
  const Joint& joint = layout_.joints[index];
  const double margin = layout_.settings.soft_limit * (joint.upper - joint.lower);
  const bool is_endless =
      joint.is_continuous || (joint.lower == -std::numbers::pi && joint.upper == std::numbers::pi);
  if (margin == 0 || is_endless || layout_.passive[index]) return false;
  return (velocity > 0 && value > joint.upper - margin) ||
         (velocity < 0 && value < joint.lower + margin);
}

/// Takes from `step_` the least, by `weights_`, that leaves the tool at rest.
void Guidance::HoldTool(const Arm& arm) {
  if (arm.tool == kNone) return;
  FindJacobian(tracker_, arm);
  Square6 gram = Square6::Zero();
  Twist twist = Twist::Zero();
  for (Eigen::Index joint = 0; joint < step_.size(); ++joint) {
    const Twist column = jacobian_.col(joint);
    gram.noalias() += (weights_[joint] * column) * column.transpose();
    twist += step_[joint] * column;
  }
  gram.diagonal().array() += kProjectionDamping * gram.trace();
  const Twist wrench = gram.ldlt().solve(twist);
  for (Eigen::Index joint = 0; joint < step_.size(); ++joint) {
    step_[joint] -= weights_[joint] * jacobian_.col(joint).dot(wrench);
  }
}

bool Guidance::Retreat(std::span<const Gauged* const> near, double goal,
                       std::span<double> velocity) {
  const MonitorSettings& settings = layout_.settings;
  std::ranges::fill(velocity, 0);
  gradient_.setZero();
  double total = 0;
  for (const Gauged* gauged : near) {
    const Approach& approach = gauged->approach;
    const double urgency =
        std::pow(std::max(gauged->thresholds->slow + goal - gauged->ahead[kMildHorizon], 0.0), 2);
    total += urgency;
    const Eigen::Vector3d p_W = (approach.p_WA + approach.p_WB) / 2;
    for (const int part : {approach.body_a, approach.body_b}) {
      const Eigen::Vector3d away = (part == approach.body_a ? -urgency : urgency) * approach.n_W;
      tracker_.ForEachJoint(tracker_.placement(part).mount.frame, p_W,
                            [&](int joint, const Eigen::Vector3d&, const Eigen::Vector3d& shift) {
                              gradient_[joint] += away.dot(shift);
                            });
    }
  }
  if (total == 0) return false;
  gradient_ /= total;
  for (Eigen::Index j = 0; j < step_.size(); ++j) {
    const bool is_free = !layout_.passive[j] && !OverrunsLimit(j, tracker_.q()[j], gradient_[j]);
    weights_[j] = is_free ? std::pow(settings.drive.joints[j].speed, 2) : 0;
  }
  step_ = weights_.cwiseProduct(gradient_);
  const double unheld = gradient_.dot(step_);
  for (const int robot : settings.held_tools) HoldTool(arms_[robot]);
  const double opening = gradient_.dot(step_);
  if (opening <= kLeastOpening * unheld || settings.retreat_speed == 0) return false;
  double scale = settings.retreat_speed / opening;
  for (Eigen::Index j = 0; j < step_.size(); ++j) {
    if (step_[j] != 0) scale = std::min(scale, settings.drive.joints[j].speed / std::abs(step_[j]));
  }
  for (Eigen::Index j = 0; j < step_.size(); ++j) velocity[j] = scale * step_[j];
  return true;
}

}  // namespace nearmiss::runtime
