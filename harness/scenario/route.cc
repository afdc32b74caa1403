#include "harness/scenario/route.h"

#include <algorithm>
#include <cmath>

#include "oracles/api/envelope.h"

namespace nearmiss {

Route::Route(const Points& points, double speed, const DriveSettings& drive)
    : drive_(&drive), speed_(speed) {
  own_.Add(0, points.front());
  for (const std::vector<double>& q : points) {
    double seconds = 0;
    for (std::size_t j = 0; j < q.size(); ++j) {
      seconds = std::max(seconds, std::abs(q[j] - own_.Last()[j]) / drive.joints[j].speed);
    }
    if (own_.times.back() + seconds > own_.times.back()) own_.Add(own_.times.back() + seconds, q);
  }
}

Route::Route(const JointPath& recording, double speed, const DriveSettings& drive)
    : drive_(&drive), recording_(&recording), speed_(speed), rate_(speed) {}

std::vector<double> Route::FullVelocity() const {
  const JointPath& along = path();
  std::vector<double> velocity(along.joints());
  if (IsDone()) return velocity;
  const std::size_t knot = along.KnotBefore(progress_);
  for (std::size_t j = 0; j < velocity.size(); ++j) {
    velocity[j] = (along.Knot(knot + 1)[j] - along.Knot(knot)[j]) /
                  (along.times[knot + 1] - along.times[knot]);
  }
  return velocity;
}

std::vector<double> Route::Velocity() const {
  std::vector<double> velocity = FullVelocity();
  for (double& value : velocity) value *= rate_;
  return velocity;
}

JointPath Route::Advance(double seconds, double scale) {
  const JointPath& along = path();
  const std::vector<double> velocity = FullVelocity();
  double acceleration = kInfinity;
  for (std::size_t j = 0; j < velocity.size(); ++j) {
    acceleration = std::min(acceleration, drive_->joints[j].acceleration / std::abs(velocity[j]));
  }
  const std::size_t next = along.KnotBefore(progress_) + 1;
  const double halt = IsRecording() || IsDone() ? along.times.back() : along.times[next];
  const double change = acceleration * seconds;
  double wanted = scale * speed_;
  if (!IsRecording() && !IsDone()) {
    // The most from which steps of this length can still come to rest at the point.
    wanted =
        std::min(wanted, std::sqrt(change * change / 4 + 2 * acceleration * (halt - progress_)) -
                             change / 2);
  }
  rate_ = std::clamp(wanted, rate_ - change, rate_ + change);
  const double reached = std::min(progress_ + rate_ * seconds, halt);

  JointPath went;
  for (std::size_t knot = next; IsRecording() && knot < along.times.size(); ++knot) {
    if (along.times[knot] > reached) break;
    went.Add(std::min((along.times[knot] - progress_) / rate_, seconds), along.Knot(knot));
  }
  std::vector<double> q;
  along.At(reached, q);
  went.Add(seconds, q);
  progress_ = reached;
  if (reached == halt) rate_ = 0;
  return went;
}

Route::Points Route::Remainder() const {
  const JointPath& along = path();
  Points points(1);
  along.At(progress_, points.front());
  for (std::size_t knot = along.KnotBefore(progress_) + 1; knot < along.times.size(); ++knot) {
    points.emplace_back(along.Knot(knot).begin(), along.Knot(knot).end());
  }
  return points;
}

}  // namespace nearmiss
