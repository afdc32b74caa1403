#include "harness/scenario/controller.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace nearmiss {
namespace {

// Cycles. If a resumed motion is paused again this soon, its way is blocked, whatever the model
// says.
constexpr double kStallCycles = 5;

}  // namespace

Controller::Controller(const MotionCase& motion, const Cell& cell, double speed,
                       std::vector<double> q, World& world)
    : motion_(motion),
      drive_(motion.scenario.drive),
      joints_(cell.joints),
      passive_(PassiveJoints(cell)),
      speed_(speed),
      world_(world),
      q_(std::move(q)),
      velocity_(q_.size()),
      replans_(motion.scenario.replans),
      retries_(motion.scenario.retries) {}

void Controller::Follow(Route route) {
  velocity_ = route.Velocity();
  routes_.clear();
  routes_.push_back(std::move(route));
}

void Controller::Reset(const std::vector<double>& park) {
  routes_.clear();
  gave_up_ = park.empty();
  has_resumed_ = false;
  replans_ = std::max(replans_, 1);
  if (!park.empty()) {
    Route::Points points = {q_, park};
    for (std::vector<double>& q : points) world_.SetPassive(q);
    routes_.emplace_back(points, speed_, drive_);
  }
  Enter(Mode::kWaiting);
}

void Controller::Enter(Mode mode) {
  mode_ = mode;
  in_mode_ = 0;
}

JointPath Controller::Step(double seconds, const std::deque<MonitorAnswer>& answers, bool waits) {
  const MonitorAnswer& answer = answers.front();
  if (answer.level == Level::kStop && mode_ < Mode::kBraking) {
    swing_ = velocity_;
    Enter(Mode::kBraking);
  }
  if (mode_ == Mode::kFollowing && routes_.empty() && !answer.retreat.empty())
    Enter(Mode::kWaiting);
  if (mode_ == Mode::kFollowing && !routes_.empty()) {
    if (answer.level < Level::kPause) {
      followed_ += seconds;
      return Advance(
          seconds, answer.speed_scale,
          std::ranges::max_element(answers, {}, &MonitorAnswer::level)->level >= Level::kPause);
    }
    Enter(Mode::kPausing);
  }
  if (mode_ == Mode::kPausing) {
    JointPath went = Advance(seconds, 0, true);
    if (routes_.empty() || routes_.front().IsAtRest()) Enter(Mode::kWaiting);
    return went;
  }
  if (mode_ == Mode::kWaiting) {
    Wait(seconds, answer, waits);
  } else if (mode_ == Mode::kBraking) {
    if (Steer(seconds, {}, &JointDrive::braking)) {
      Enter(drive_.swing > 0 ? Mode::kSwinging : Mode::kLocked);
    }
  } else if (mode_ == Mode::kSwinging) {
    return Swing(seconds);
  }
  JointPath went;
  went.Add(seconds, q_);
  return went;
}

JointPath Controller::Advance(double seconds, double scale, bool is_stopping) {
  Route& route = routes_.front();
  JointPath went = route.Advance(seconds, scale, is_stopping);
  if (route.IsRecording()) recorded_ = route.last_step();
  q_.assign(went.Last().begin(), went.Last().end());
  velocity_ = route.Velocity();
  if (route.IsDone()) routes_.pop_front();
  return went;
}

double Controller::SafeSpeed(std::size_t index, double wanted, double seconds) const {
  const JointDrive& drive = drive_.joints[index];
  const Joint& joint = joints_[index];
  double top = drive.speed;
  if (!joint.is_continuous) {
    const double next = q_[index] + seconds * velocity_[index] / 2;
    const double room = std::max(wanted > 0 ? joint.upper - next : next - joint.lower, 0.0);
    const double change = drive.acceleration * seconds;
    const double stoppable = std::sqrt(change * change + 2 * drive.acceleration * room) - change;
    top = std::clamp(stoppable, 0.0, top);
  }
  return std::clamp(wanted, -top, top);
}

bool Controller::Steer(double seconds, const std::vector<double>& wanted,
                       double JointDrive::*limit) {
  std::vector<double> target(q_.size());
  double share = 1;
  for (std::size_t j = 0; j < q_.size(); ++j) {
    if (passive_[j]) velocity_[j] = 0;
    if (!passive_[j] && !wanted.empty()) target[j] = SafeSpeed(j, wanted[j], seconds);
    share = std::min(share, drive_.joints[j].*limit * seconds / std::abs(target[j] - velocity_[j]));
  }
  // A limit is no wall: a joint that cannot brake in time goes past it.
  for (std::size_t j = 0; j < q_.size(); ++j) {
    const double before = velocity_[j];
    velocity_[j] = std::lerp(before, target[j], share);
    q_[j] += seconds * std::midpoint(before, velocity_[j]);
  }
  return std::ranges::all_of(velocity_, [](double value) { return value == 0; });
}

void Controller::Wait(double seconds, const MonitorAnswer& answer, bool waits) {
  if (!waits) in_mode_ += seconds;
  const bool has_timed_out = in_mode_ > motion_.scenario.patience;
  if (!Steer(seconds, has_timed_out ? std::vector<double>() : answer.retreat,
             &JointDrive::acceleration)) {
    return;
  }
  if (answer.retreat.empty() && answer.level < Level::kPause) {
    Resume();
  } else if (has_timed_out) {
    GiveUp();
  }
}

/// One period of a damped sine about the pose at which the brakes held. Each later one lies within
/// it, and so shows nothing new.
JointPath Controller::Swing(double seconds) {
  const auto offset = [&](double time) {
    const double angle = 2 * std::numbers::pi * std::min(time / drive_.swing_period, 1.0);
    return drive_.swing * std::exp(-drive_.swing_damping * angle) * std::sin(angle);
  };
  JointPath went;
  std::vector<double> q = q_;
  const auto add_knot = [&](double after) {
    const double change = offset(in_mode_ + after) - offset(in_mode_);
    for (std::size_t j = 0; j < q.size(); ++j) q[j] = q_[j] + change * swing_[j];
    went.Add(after, q);
  };
  // With a knot at each turning point, no swing is lost between two steps.
  const double first_turn = std::atan2(1, drive_.swing_damping) / (2 * std::numbers::pi);
  for (const double turn : {first_turn, first_turn + 0.5}) {
    const double after = turn * drive_.swing_period - in_mode_;
    if (after > 0 && after < seconds) add_knot(after);
  }
  add_knot(seconds);
  in_mode_ += seconds;
  const bool is_over = in_mode_ >= drive_.swing_period;
  for (std::size_t j = 0; j < q.size(); ++j) velocity_[j] = is_over ? 0 : (q[j] - q_[j]) / seconds;
  q_ = q;
  if (is_over) Enter(Mode::kLocked);
  return went;
}

void Controller::Resume() {
  Enter(Mode::kFollowing);
  if (routes_.empty()) return;
  const bool is_recording = routes_.back().IsRecording();
  Route::Points ahead = routes_.back().Remainder();
  if (is_recording) ahead.emplace(ahead.begin());
  ahead.front() = q_;
  for (std::vector<double>& q : ahead) world_.SetPassive(q);

  const bool stalls = has_resumed_ && followed_ < kStallCycles * motion_.settings.monitor.cycle;
  has_resumed_ = true;
  followed_ = 0;
  if (stalls || !world_.IsFree(ahead)) {
    if (replans_ > 0) {
      --replans_;
      if (const Route::Points detour = world_.Plan(ahead.front(), ahead.back()); !detour.empty()) {
        Follow(Route(detour, speed_, drive_));
        return;
      }
    }
    if (retries_-- <= 0) {
      GiveUp();
      return;
    }
  }
  world_.Note("the motion resumes");
  if (is_recording) {
    routes_.erase(routes_.begin(), routes_.end() - 1);
    routes_.emplace_front(Route::Points{ahead[0], ahead[1]}, speed_, drive_);
  } else {
    Follow(Route(ahead, speed_, drive_));
  }
}

void Controller::GiveUp() {
  if (!routes_.empty()) world_.Note("the motion is given up");
  gave_up_ |= !routes_.empty();
  routes_.clear();
  Enter(Mode::kFollowing);
}

}  // namespace nearmiss
