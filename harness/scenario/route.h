#pragma once

#include <vector>

#include "model/settings/motion_settings.h"

namespace nearmiss {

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
  /// seconds from now.
  [[nodiscard]] JointPath Advance(double seconds, double scale);

  [[nodiscard]] bool IsDone() const { return progress_ >= path().times.back(); }
  [[nodiscard]] bool IsAtRest() const { return rate_ == 0; }
  [[nodiscard]] bool IsRecording() const { return recording_ != nullptr; }
  /// Seconds at full speed.
  [[nodiscard]] double progress() const { return progress_; }
  [[nodiscard]] std::vector<double> Velocity() const;
  /// Where it is, then each point ahead.
  [[nodiscard]] Points Remainder() const;

 private:
  [[nodiscard]] const JointPath& path() const { return IsRecording() ? *recording_ : own_; }
  [[nodiscard]] std::vector<double> FullVelocity() const;

  const DriveSettings* drive_;
  const JointPath* recording_ = nullptr;
  JointPath own_;
  double speed_;
  double progress_ = 0;
  double rate_ = 0;
};

}  // namespace nearmiss
