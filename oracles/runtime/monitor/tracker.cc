// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/tracker.h"

#include <algorithm>
#include <cmath>

namespace nearmiss::runtime {
namespace {

// Of a rotation matrix's entries. It lets through a rotation that was made in single precision.
constexpr double kRotationRounding = 1e-6;

/// Reshapes a Convex in place, since making one allocates.
void Reshape(const Primitive& primitive, Convex& shape) {
  const auto set = [&](Convex::Kind kind, const Eigen::Vector3d& half, double radius) {
    shape.kind = kind;
    shape.half = half;
    shape.radius = radius;
    const double reach = half.norm() + radius;
    shape.bound_F = {Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(), reach, reach};
  };
  std::visit(Overloaded{[&](const Sphere& s) {
                          set(Convex::Kind::kSphere, {0, 0, 0}, s.radius);
                        },
                        [&](const Capsule& c) {
                          set(Convex::Kind::kCapsule, {0, 0, c.length / 2}, c.radius);
                        },
                        [&](const Cylinder& c) {
                          set(Convex::Kind::kCylinder, {c.radius, c.radius, c.length / 2}, 0);
                        },
                        [&](const Box& b) { set(Convex::Kind::kBox, b.size / 2, 0); }},
             primitive);
}

bool IsSize(double size) { return size >= 0 && size <= kLargestLength; }

bool HasSizes(const Primitive& primitive) {
  return std::visit(
      Overloaded{[](const Sphere& s) { return IsSize(s.radius); },
                 [](const Box& b) { return std::all_of(b.size.begin(), b.size.end(), IsSize); },
                 [](const auto& rod) { return IsSize(rod.radius) && IsSize(rod.length); }},
      primitive);
}

}  // namespace

Tracker::Tracker(const Layout& layout)
    : layout_(layout),
      block_(layout.mechanism),
      X_WF_(layout.mechanism.frames.size(), Eigen::Isometry3d::Identity()),
      placements_(layout.parts.size()),
      travels_(layout.parts.size() * (layout.deepest + 1)),
      poses_((1 + horizons_.size()) * layout.joints.size()),
      velocity_(layout.joints.size()),
      ahead_(velocity_),
      moved_(velocity_) {
  changes_.reserve(layout.parts.size());
  remounted_.reserve(2 * layout.parts.size());
  for (std::size_t part = layout.first_spare; part < layout.first_zone; ++part) {
    spare_shapes_.push_back(layout.parts[part].shapes.front());
  }
  for (int part = 0; part < std::ssize(placements_); ++part) Mount(part, nullptr);
}

std::span<const Convex> Tracker::shapes(int part) const {
  if (layout_.parts[part].role != Layout::Role::kSpare) return layout_.parts[part].shapes;
  return {&spare_shapes_[part - layout_.first_spare], 1};
}

bool Tracker::Accepts(const BodyChange& change) const {
  const auto is = [&](int part, Layout::Role role) {
    return part >= 0 && part < std::ssize(layout_.parts) && layout_.parts[part].role == role;
  };
  const Eigen::Matrix3d R_HB = change.X_HB.linear();
  if (!IsSize(change.X_HB.translation().norm()) || !IsSize(change.speed) ||
      !HasSizes(change.shape) || !R_HB.allFinite() || !R_HB.isUnitary(kRotationRounding)) {
    return false;
  }
  using enum Layout::Role;
  if (change.kind == BodyChange::Kind::kHeld) {
    return is(change.body, kFreePayload) && is(change.holder, kRobot);
  }
  return is(change.body, kFreePayload) || is(change.body, kObstacle) || is(change.body, kSpare);
}

bool Tracker::Accepts(const Snapshot& snapshot) const {
  const auto is_sane = [](double value) { return std::abs(value) <= kLargestJointValue; };
  for (std::size_t index = 1; index < layout_.mechanism.frames.size(); ++index) {
    const Mechanism::Frame& frame = layout_.mechanism.frames[index];
    if (!is_sane(frame.multiplier * snapshot.q[frame.joint] + frame.offset)) return false;
  }
  return std::ranges::all_of(snapshot.velocity, is_sane) &&
         std::ranges::all_of(snapshot.changes, [&](const BodyChange& c) { return Accepts(c); });
}

void Tracker::Mount(int index, const BodyChange* change) {
  const Layout::Part& part = layout_.parts[index];
  Placement& placed = placements_[index];
  const bool is_spare = part.role == Layout::Role::kSpare;
  placed.present = change == nullptr ? !is_spare : change->kind != BodyChange::Kind::kAbsent;
  placed.as_built = change == nullptr;
  placed.holder = kNone;
  placed.robot = part.robot;
  placed.mount = part.mount;
  placed.own_speed = 0;
  placed.bound_B = part.bound_B;
  placed.held_allowance = 0;
  if (change != nullptr && change->kind == BodyChange::Kind::kHeld) {
    const Layout::Part& holder = layout_.parts[change->holder];
    placed.holder = change->holder;
    placed.robot = holder.robot;
    placed.mount = {holder.mount.frame, holder.mount.X_FB * change->X_HB};
  } else if (change != nullptr) {
    placed.mount = {0, change->X_HB};
    placed.own_speed = change->speed;
  }
  if (change != nullptr && is_spare) {
    Convex& shape = spare_shapes_[index - layout_.first_spare];
    Reshape(change->shape, shape);
    placed.bound_B = shape.bound_F;
  }
  std::fill_n(&travels_[TravelIndex(index, 0)], layout_.deepest + 1, Travel{0, placed.own_speed});
  Follow(index);
}

std::span<const int> Tracker::Update(const Snapshot& snapshot, double age) {
  for (std::size_t j = 0; j < velocity_.size(); ++j) {
    moved_[j] = std::abs(snapshot.q[j] - poses_[j]);
    poses_[j] = snapshot.q[j];
    velocity_[j] = snapshot.velocity[j];
  }
  LookAhead(age);
  block_.Load(layout_.mechanism, {poses_, velocity_.size()}, layout_.settings.envelope);
  for (int frame = 1; frame < std::ssize(X_WF_); ++frame) X_WF_[frame] = block_.Pose(frame, 0);

  remounted_.clear();
  if (snapshot.changes != changes_) {
    for (const BodyChange& change : changes_) {
      Mount(change.body, nullptr);
      remounted_.push_back(change.body);
    }
    changes_ = snapshot.changes;
    for (const BodyChange& change : changes_) {
      Mount(change.body, &change);
      remounted_.push_back(change.body);
    }
  }
  for (const int part : layout_.movers) Follow(part);
  return remounted_;
}

void Tracker::LookAhead(double age) {
  const MonitorSettings& settings = layout_.settings;
  const DriveSettings& drive = settings.drive;
  // The joints brake together, so the slowest to stop sets the time.
  double to_pause = 0;
  double to_stop = 0;
  for (std::size_t j = 0; j < velocity_.size(); ++j) {
    if (layout_.passive[j]) continue;
    to_pause = std::max(to_pause, std::abs(velocity_[j]) / drive.joints[j].acceleration);
    to_stop = std::max(to_stop, std::abs(velocity_[j]) / drive.joints[j].braking);
  }
  const bool inflates = settings.inflation != Inflation::kOff;
  horizons_.fill(inflates ? settings.inflation_cycles * settings.cycle + age : 0);
  double unbraked = 1;
  if (inflates && settings.braking) {
    horizons_[kStopHorizon] += drive.reaction + to_stop / 2 + drive.swing;
    horizons_[kPauseHorizon] =
        std::max(horizons_[kStopHorizon], horizons_[kPauseHorizon] + drive.reaction + to_pause / 2);
    // Slowing needs time to take effect, or a pause would always overtake it.
    horizons_[kMildHorizon] = horizons_[kPauseHorizon] + drive.reaction + settings.cycle;
    // A free payload goes on at full speed while the arms brake.
    if (horizons_[kStopHorizon] > 0) {
      unbraked +=
          std::max(to_stop / horizons_[kStopHorizon], to_pause / horizons_[kPauseHorizon]) / 2;
    }
  }
  for (std::size_t j = 0; j < velocity_.size(); ++j) {
    ahead_[j] = (layout_.passive[j] ? unbraked : 1) * velocity_[j];
    for (std::size_t k = 0; k < horizons_.size(); ++k) {
      poses_[(k + 1) * velocity_.size() + j] = poses_[j] + horizons_[k] * ahead_[j];
    }
  }
  // An absurd speed must not make the kinematics throw; PairWatch then trusts no pose ahead.
  for (std::size_t index = 1; index < layout_.mechanism.frames.size(); ++index) {
    const Mechanism::Frame& frame = layout_.mechanism.frames[index];
    const double last = poses_[horizons_.size() * velocity_.size() + frame.joint];
    if (std::abs(frame.multiplier * last + frame.offset) <= kLargestJointValue) continue;
    for (std::size_t i = velocity_.size(); i < poses_.size(); ++i) {
      poses_[i] = poses_[i - velocity_.size()];
    }
    sees_ahead_ = false;
    return;
  }
  sees_ahead_ = true;
}

/// A change of the joints moves a point by no more than the sum of each one's change times the
/// point's reach from its axis, taken at either end; docs/deflection.md shows why.
void Tracker::Follow(int part) {
  Placement& placed = placements_[part];
  placed.X_WB = X_WF_[placed.mount.frame] * placed.mount.X_FB;
  const CapsuleBound& bound = placed.bound_W = {placed.X_WB * placed.bound_B.center,
                                                placed.X_WB.linear() * placed.bound_B.half,
                                                placed.bound_B.radius, placed.bound_B.ball_radius};
  Travel sum;
  for (int index = placed.mount.frame; index != 0; index = layout_.mechanism.frames[index].parent) {
    const Mechanism::Frame& frame = layout_.mechanism.frames[index];
    double reach = std::abs(frame.multiplier);
    if (!frame.slides) {
      const Eigen::Vector3d axis = X_WF_[index].linear().col(2);
      const Eigen::Vector3d center = axis.cross(bound.center - X_WF_[index].translation());
      const Eigen::Vector3d half = axis.cross(bound.half);
      sum.spin += reach * std::abs(ahead_[frame.joint]);
      reach *= bound.radius + std::sqrt(center.squaredNorm() + half.squaredNorm() +
                                        2 * std::abs(center.dot(half)));
    }
    sum.odometer += reach * moved_[frame.joint];
    sum.speed += reach * std::abs(ahead_[frame.joint]);
    if (!layout_.passive[frame.joint]) sum.noise += reach * layout_.settings.drive.noise;
    Travel& travel = travels_[TravelIndex(part, layout_.depths[index] - 1)];
    travel = {travel.odometer + sum.odometer, sum.speed, sum.spin, sum.noise};
  }
  if (placed.holder != kNone) placed.held_allowance = HeldAllowance(part);
}

/// A held part reaches beyond its holder, so each turn of the arm's flexure moves it further.
double Tracker::HeldAllowance(int part) const {
  const Mechanism& mechanism = layout_.mechanism;
  const Placement& placed = placements_[part];
  const Layout::Part& holder = layout_.parts[placed.holder];
  const CapsuleBound& truth = layout_.parts[part].truth_B;
  const double offset = (placed.mount.X_FB.translation() - holder.mount.X_FB.translation()).norm();
  double allowance = holder.strain * (offset + truth.center.norm() + truth.ball_radius);
  // Its own uncertainty stays with it in the grasp. No point of it is further than this from one
  // of its holder's.
  const double span =
      (placed.mount.X_FB * truth.center - holder.mount.X_FB * holder.truth_B.center).norm() +
      truth.ball_radius + holder.truth_B.ball_radius;
  allowance += Allowance(layout_.parts[part].allowance) + holder.pose_turn * span;
  if (holder.flexing == kNone) return allowance;
  const Mechanism::FlexingBody& flexing = mechanism.flexing_bodies[holder.flexing];
  const Eigen::Vector3d p_FCenter = placed.mount.X_FB * truth.center;
  const double overhang = (p_FCenter - flexing.truth_F.center).norm() + truth.ball_radius;
  const auto row = [&](int index) { return Allowance({0, index}); };
  for (const Mechanism::Step& step : flexing.steps) {
    if (step.kind == Mechanism::Step::Kind::kPoseError) continue;
    if (step.kind == Mechanism::Step::Kind::kJoint) {
      const Mechanism::JointGive& give = mechanism.joint_gives[step.source];
      if (!mechanism.frames[give.frame].slides) allowance += row(give.row) * overhang;
      continue;
    }
    const Mechanism::BoomGive& give = mechanism.boom_gives[step.source];
    const double length = (give.p_FEnd - give.p_FRoot).norm();
    const double turn = length * (row(give.row) + row(give.row + 1)) / 2 + row(give.row + 2);
    allowance += turn * (step.kind == Mechanism::Step::Kind::kBoom
                             ? overhang
                             : (p_FCenter - give.p_FRoot).norm() + truth.ball_radius + length);
  }
  return allowance;
}

}  // namespace nearmiss::runtime
