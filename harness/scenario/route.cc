#include "harness/scenario/route.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracles/api/envelope.h"

namespace nearmiss {
namespace {

// Seconds at full speed. Less than this is left only by rounding.
constexpr double kArrival = 1e-9;

}  // namespace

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
  const double rest_time = IsRecording() || IsDone() ? along.times.back() : along.times[next];
  const double change = acceleration * seconds;
  double wanted = scale * speed_;
  if (!IsRecording() && !IsDone()) {
    // The most from which, after this step, it can still come to rest at the point.
    const double room = std::max(2 * acceleration * (rest_time - progress_) - change * rate_, 0.0);
    wanted = std::min(wanted, std::sqrt(change * change / 4 + room) - change / 2);
  }
  const double before = rate_;
  rate_ = std::clamp(wanted, before - change, before + change);
  const double mean_rate = std::midpoint(before, rate_);
  double reached = progress_ + mean_rate * seconds;
  if (reached > rest_time - kArrival) reached = rest_time;

  JointPath went;
  for (std::size_t knot = next; IsRecording() && knot < along.times.size(); ++knot) {
    if (along.times[knot] > reached) break;
    went.Add(std::min((along.times[knot] - progress_) / mean_rate, seconds), along.Knot(knot));
  }
  std::vector<double> q;
  along.At(reached, q);
  went.Add(seconds, q);
  progress_ = reached;
  if (reached == rest_time) rate_ = 0;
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
