#include "harness/scenario/route.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracles/api/envelope.h"

namespace nearmiss {
namespace {

// Seconds at full speed. Less than this is left only by rounding.
constexpr double kArrival = 1e-9;
// Seconds. Between rows that are closer, jitter in the time stamps and the encoder's steps swamp
// the speed. Over a longer time, a real change of speed would be smoothed away.
constexpr double kSpeedWindow = 0.04;

/// Of the piece at `time`, or of the last one after the end. That of a piece shorter than `window`
/// is the mean over the window.
std::vector<double> VelocityAt(const JointPath& path, double time, double window) {
  if (path.times.size() == 1) return std::vector<double>(path.joints());
  const std::size_t knot = std::min(path.KnotBefore(time), path.times.size() - 2);
  double from = path.times[knot];
  double to = path.times[knot + 1];
  if (to - from < window) {
    from = std::max(std::min(time - window / 2, path.times.back() - window), 0.0);
    to = std::min(from + window, path.times.back());
  }
  std::vector<double> start;
  std::vector<double> velocity;
  path.At(from, start);
  path.At(to, velocity);
  for (std::size_t j = 0; j < start.size(); ++j)
    velocity[j] = (velocity[j] - start[j]) / (to - from);
  return velocity;
}

}  // namespace

std::optional<double> Passage::TimeOf(double progress) const {
  if (progress > to + kArrival) return std::nullopt;
  return rate > 0 ? std::max(std::min(progress, to) - from, 0.0) / rate : 0;
}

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
  if (IsDone()) return std::vector<double>(path().joints());
  return VelocityAt(path(), progress_, IsRecording() ? kSpeedWindow : 0);
}

std::vector<double> Route::PoseAt(double progress) const {
  std::vector<double> q;
  path().At(progress, q);
  const double beyond = progress - path().times.back();
  if (beyond <= 0) return q;
  const std::vector<double> velocity = VelocityAt(path(), progress, kSpeedWindow);
  for (std::size_t j = 0; j < q.size(); ++j) q[j] += beyond * velocity[j];
  return q;
}

std::vector<double> Route::Velocity() const {
  std::vector<double> velocity = FullVelocity();
  for (double& value : velocity) value *= rate_;
  return velocity;
}

JointPath Route::Advance(double seconds, double scale, bool is_stopping) {
  const JointPath& along = path();
  const std::vector<double> velocity = FullVelocity();
  double acceleration = kInfinity;
  for (std::size_t j = 0; j < velocity.size(); ++j) {
    acceleration = std::min(acceleration, drive_->joints[j].acceleration / std::abs(velocity[j]));
  }
  const std::size_t next = along.KnotBefore(progress_) + 1;
  const bool is_beyond = progress_ > along.times.back();
  double rest_time = IsRecording() || IsDone() ? along.times.back() : along.times[next];
  if (IsRecording() && (is_stopping || is_beyond)) rest_time = kInfinity;
  const double change = acceleration * seconds;
  double wanted = is_beyond && !is_stopping ? 0 : scale * speed_;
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
  went.Add(seconds, PoseAt(reached));
  last_step_ = {progress_, reached, mean_rate};
  progress_ = reached;
  if (reached == rest_time) rate_ = 0;
  return went;
}

Route::Points Route::Remainder() const {
  const JointPath& along = path();
  Points points = {PoseAt(progress_)};
  for (std::size_t knot = along.KnotBefore(progress_) + 1; knot < along.times.size(); ++knot) {
    points.emplace_back(along.Knot(knot).begin(), along.Knot(knot).end());
  }
  return points;
}

}  // namespace nearmiss
