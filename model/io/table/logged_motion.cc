#include "model/io/table/logged_motion.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace nearmiss {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
// Radians a second, or 1,150°/s: beyond the joints of any arm. A lower figure would take a quick
// planned turn for a wrap.
constexpr double kFastestTurn = 20;
// Ratios of two neighbouring speeds, or of two neighbouring steps' times.
constexpr double kSameRatio = 1.1;
constexpr double kLikeRatio = 2;
constexpr double kRoughRatio = 4;
// Seconds. A value that stands no longer among dense rows is a reading, and not a rest.
constexpr double kLongestHold = 0.25;
// A joint with fewer holds than this just paused.
constexpr std::size_t kLeastHolds = 3;
// Rows. So many equal ones on both sides of a single step are readings, however long they stand.
constexpr std::size_t kRowsOfLongHold = 3;

/// The first knot, and each whose value differs from the one before.
std::vector<std::size_t> Readings(const JointPath& path) {
  std::vector<std::size_t> knots = {0};
  for (std::size_t knot = 1; knot < path.times.size(); ++knot) {
    if (path.values[knot] != path.values[knot - 1]) knots.push_back(knot);
  }
  return knots;
}

/// From one reading to the next.
struct ReadingStep {
  double change;
  double seconds;

  [[nodiscard]] double ShortChange() const { return std::remainder(change, kTurn); }
  [[nodiscard]] double ShortSpeed() const { return ShortChange() / seconds; }
};

/// At least 1, and infinite if their signs differ.
double Ratio(double a, double b) {
  return a * b > 0 ? std::max(a / b, b / a) : std::numeric_limits<double>::infinity();
}

Wrap JudgeStep(const ReadingStep& step, const std::vector<ReadingStep>& neighbours,
               bool is_too_fast, bool has_other_rows) {
  bool goes_on = !neighbours.empty();  // At the very speed of all its neighbours.
  bool fits_long = false;
  bool fits_short = false;
  bool roughly_fits_short = false;
  for (const ReadingStep& other : neighbours) {
    const double ratio = Ratio(step.ShortSpeed(), other.ShortSpeed());
    goes_on = goes_on && ratio <= kSameRatio;
    fits_long |=
        Ratio(std::abs(step.change / step.seconds), std::abs(other.ShortSpeed())) <= kLikeRatio;
    fits_short |= ratio <= kLikeRatio && step.seconds <= kLikeRatio * other.seconds;
    roughly_fits_short |= ratio <= kRoughRatio;
  }
  // A log has several rows for each turn. A plan's points may be any distance apart.
  if (fits_long || std::abs(step.ShortChange()) > kTurn / 4) {
    return goes_on ? Wrap::kLikely : Wrap::kLongWay;
  }
  if (fits_short || (is_too_fast && has_other_rows)) return Wrap::kShown;
  return is_too_fast || roughly_fits_short ? Wrap::kLikely : Wrap::kLongWay;
}

}  // namespace

std::vector<LongStep> FindLongSteps(const JointPath& path) {
  const std::vector<std::size_t> knots = Readings(path);
  const auto step_to = [&](std::size_t i) {
    return ReadingStep{path.values[knots[i]] - path.values[knots[i - 1]],
                       path.times[knots[i]] - path.times[knots[i - 1]]};
  };
  std::vector<LongStep> steps;
  for (std::size_t i = 1; i < knots.size(); ++i) {
    const ReadingStep step = step_to(i);
    if (std::abs(step.change) <= kTurn / 2) continue;
    std::vector<ReadingStep> neighbours;
    if (i > 1) neighbours.push_back(step_to(i - 1));
    if (i + 1 < knots.size()) neighbours.push_back(step_to(i + 1));
    const bool is_too_fast =
        std::abs(step.change) > kFastestTurn * (path.times[knots[i]] - path.times[knots[i] - 1]);
    steps.push_back(
        {knots[i], JudgeStep(step, neighbours, is_too_fast, path.times.size() > 2), is_too_fast});
  }
  return steps;
}

void Unwrap(const std::vector<LongStep>& steps, JointPath& path) {
  auto step = steps.begin();
  double turns = 0;
  for (std::size_t knot = 1; knot < path.times.size(); ++knot) {
    double& value = path.values[knot];
    if (step != steps.end() && step->knot == knot) {
      turns = std::round((path.values[knot - 1] - value) / kTurn);
      ++step;
    }
    value += turns * kTurn;
  }
}

std::int64_t FillHeldRows(JointPath& path) {
  const std::vector<double>& times = path.times;
  std::vector<std::size_t> knots = Readings(path);
  knots.push_back(times.size());
  std::vector<std::pair<std::size_t, std::size_t>> holds;
  std::vector<double> periods;
  for (std::size_t i = 0; i + 2 < knots.size(); ++i) {
    const std::size_t first = knots[i];
    const std::size_t next = knots[i + 1];
    const double period = times[next] - times[first];
    const bool is_lone_step = std::min(next - first, knots[i + 2] - next) >= kRowsOfLongHold;
    if (next - first > 1 && times[next] - times[next - 1] <= kDenseStep &&
        (period <= kLongestHold || is_lone_step)) {
      holds.emplace_back(first, next);
      periods.push_back(period);
    }
  }
  if (holds.size() < kLeastHolds) return 0;
  std::ranges::sort(periods);
  std::int64_t filled = 0;
  for (const auto& [first, next] : holds) {
    // A value that stands much longer than usual is a real rest, until just before its end.
    const double start =
        std::max(times[first], times[next] - kLikeRatio * periods[periods.size() / 2]);
    for (std::size_t knot = first + 1; knot < next; ++knot) {
      if (times[knot] <= start) continue;
      path.values[knot] = std::lerp(path.values[first], path.values[next],
                                    (times[knot] - start) / (times[next] - start));
      ++filled;
    }
  }
  return filled;
}

}  // namespace nearmiss
