#pragma once

#include <optional>
#include <vector>

#include "model/settings/motion_settings.h"

namespace nearmiss {

/// The stretch of a route that one step covered, in seconds at full speed.
struct Passage {
  double from = 0;
  double to = 0;
  double rate = 0;

  /// Seconds into the step at which it got this far: 0 if it had before, and empty if it has not.
  [[nodiscard]] std::optional<double> TimeOf(double progress) const;
};

/// A path, and how far along it the arms are. They keep to it, and change speed together within
/// their joints' accelerations.
class Route {
 public:
  using Points = std::vector<std::vector<double>>;

  /// Straight from point to point at `speed` of the top speed, coming to rest at each.
  Route(const Points& points, double speed, const DriveSettings& drive);
  /// A recording, under way from its start at `speed` of its own. It must outlive this.
  Route(const JointPath& recording, double speed, const DriveSettings& drive);

  /// Goes on for `seconds`, at as near `scale` of its speed as it can. Returns where it went, in
  /// seconds from now. While `is_stopping`, the end of a recording does not hold the arms:
  /// they go straight on until they have braked.
  [[nodiscard]] JointPath Advance(double seconds, double scale, bool is_stopping);

  [[nodiscard]] bool IsDone() const { return progress_ >= path().times.back() && IsAtRest(); }
  [[nodiscard]] bool IsAtRest() const { return rate_ == 0; }
  [[nodiscard]] bool IsRecording() const { return recording_ != nullptr; }
  [[nodiscard]] const Passage& last_step() const { return last_step_; }
  [[nodiscard]] std::vector<double> Velocity() const;
  /// Where it is, then each point ahead.
  [[nodiscard]] Points Remainder() const;

 private:
  [[nodiscard]] const JointPath& path() const { return IsRecording() ? *recording_ : own_; }
  [[nodiscard]] std::vector<double> FullVelocity() const;
  [[nodiscard]] std::vector<double> PoseAt(double progress) const;

  const DriveSettings* drive_;
  const JointPath* recording_ = nullptr;
  JointPath own_;
  double speed_;
  double progress_ = 0;  ///< Seconds at full speed.
  double rate_ = 0;
  Passage last_step_;
};

}  // namespace nearmiss
