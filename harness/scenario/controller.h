#pragma once

#include <deque>

#include "harness/scenario/replanner.h"
#include "harness/scenario/tested_monitor.h"

namespace nearmiss {

/// The simulated controller and its arms. It follows its route, and obeys the monitor's answers
/// within the drive's limits. It does not control a free payload's joints.
class Controller {
 public:
  /// What it needs of the simulation around it.
  class World {
   public:
    virtual ~World() = default;
    /// Makes a free payload's joints in `q` what they are now.
    virtual void SetPassive(std::vector<double>& q) const = 0;
    [[nodiscard]] virtual bool IsFree(const Route::Points& points) = 0;
    /// Empty if there is no verified path.
    [[nodiscard]] virtual Route::Points Plan(const std::vector<double>& start,
                                             const std::vector<double>& goal) = 0;
    virtual void Note(std::string text) = 0;
  };

  Controller(const MotionCase& motion, const Cell& cell, double speed, std::vector<double> q,
             World& world);

  void Follow(Route route);
  /// Unlocks the joints, and heads for `park` if it is not empty.
  void Reset(const std::vector<double>& park);

  /// Returns where the arms went, in seconds from now. `answers` are the one in effect, and then
  /// those on their way. While it `waits`, no pause lasts too long.
  [[nodiscard]] JointPath Step(double seconds, const std::deque<MonitorAnswer>& answers,
                               bool waits);

  /// How far along its recording the last step that followed it came.
  [[nodiscard]] const Passage& recorded() const { return recorded_; }
  [[nodiscard]] const std::vector<double>& q() const { return q_; }
  [[nodiscard]] const std::vector<double>& velocity() const { return velocity_; }
  [[nodiscard]] bool HasArrived() const { return IsIdle() && !gave_up_; }
  [[nodiscard]] bool IsIdle() const { return mode_ == Mode::kFollowing && routes_.empty(); }
  [[nodiscard]] bool IsLocked() const { return mode_ == Mode::kLocked; }
  [[nodiscard]] bool IsStopping() const {
    return mode_ == Mode::kPausing || mode_ == Mode::kBraking || mode_ == Mode::kSwinging;
  }

 private:
  enum class Mode : std::uint8_t { kFollowing, kPausing, kWaiting, kBraking, kSwinging, kLocked };

  void Enter(Mode mode);
  [[nodiscard]] JointPath Advance(double seconds, double scale, bool is_stopping);
  /// The nearest to `wanted` from which the joint can still come to rest within its limits.
  [[nodiscard]] double SafeSpeed(std::size_t index, double wanted, double seconds) const;
  /// Changes the velocity towards `wanted`, or towards rest if that is empty. True at rest.
  bool Steer(double seconds, const std::vector<double>& wanted, double JointDrive::*limit);
  void Wait(double seconds, const MonitorAnswer& answer, bool waits);
  [[nodiscard]] JointPath Swing(double seconds);
  void Resume();
  void GiveUp();

  const MotionCase& motion_;
  const DriveSettings& drive_;
  const std::vector<Joint>& joints_;
  const std::vector<bool> passive_;
  double speed_;
  World& world_;

  std::vector<double> q_;
  std::vector<double> velocity_;
  std::deque<Route> routes_;
  Passage recorded_;
  Mode mode_ = Mode::kFollowing;
  double in_mode_ = 0;   ///< Seconds.
  double followed_ = 0;  ///< Seconds since the last pause.
  std::vector<double> swing_;
  int replans_;
  int retries_;
  bool gave_up_ = false;
  bool has_resumed_ = false;
};

}  // namespace nearmiss
