#include "samplers/approach.h"

#include <algorithm>

namespace nearmiss {
namespace {

constexpr double kStandoffShare = 0.05;  // Of the smaller body's size.
constexpr int kPlanningSteps = 25;
constexpr int kClosingSteps = 6;
constexpr int kMostRetreats = 3;
constexpr int kMostMeasurements = 16;
// Metres. From here one linear step lands within a micrometre of its aim.
constexpr double kCoarseGap = 3e-5;
// Radians. An attitude this near its aim is as degenerate as the aim itself.
constexpr double kExactAngle = 1e-9;
// A step must be expected to close this share of the gap, or the pair is stuck.
constexpr double kLeastProgress = 0.1;

/// The axis, or its opposite, that is nearest to `u`.
Eigen::Vector3d NearestAxis(const Eigen::Vector3d& u) {
  Eigen::Index axis = 0;
  u.cwiseAbs().maxCoeff(&axis);
  return Eigen::Vector3d::Unit(axis) * (u[axis] < 0 ? -1 : 1);
}

}  // namespace

Approach::Approach(const Cell& cell, const Survey& survey, Probe& probe, std::int64_t queries,
                   std::optional<double> resolution)
    : cell_(cell),
      survey_(survey),
      probe_(probe),
      queries_(queries),
      resolution_(resolution.value_or(kDefaultResolution)),
      widest_clear_(resolution.value_or(kCoarseGap)),
      steering_(cell) {}

double Approach::ScaleOf(int pair) const {
  return std::min(survey_.Of(cell_.pairs[pair].a).size, survey_.Of(cell_.pairs[pair].b).size);
}

Aim Approach::PickAim(int pair, RandomStream& random) const {
  return {survey_.Of(cell_.pairs[pair].a).Pick(random),
          survey_.Of(cell_.pairs[pair].b).Pick(random),
          random.Below(4) == 0 ? Aim::Attitude::kAny : Aim::Attitude::kFacing};
}

Goal Approach::Above(int pair, const Aim& aim, double distance) const {
  const Pair& bodies = cell_.pairs[pair];
  return {cell_.bodies[bodies.a].link, cell_.bodies[bodies.b].link, aim.a.p_B,
          aim.b.p_B + distance * aim.b.n_B, aim.b.n_B};
}

Course Approach::Plan(int pair, const Aim& aim, JointValues start, std::optional<double> standoff) {
  const Pair& bodies = cell_.pairs[pair];
  Course course{pair, std::move(start)};
  course.standoff = standoff.value_or(bodies.clearance + kStandoffShare * ScaleOf(pair));
  course.away_B = aim.b.n_B;
  Goal& goal = course.goal.emplace(Above(pair, aim, course.standoff));
  goal.n_B.reset();
  goal.lever = std::clamp(std::max(survey_.Of(bodies.a).size, survey_.Of(bodies.b).size), 0.0,
                          10 * ScaleOf(pair));
  const double tolerance = kStandoffShare * ScaleOf(pair) / 4;
  if (aim.attitude != Aim::Attitude::kAny) goal.directions = {{-aim.a.n_B, aim.b.n_B}};
  double left = steering_.Solve({&goal, 1}, course.q, tolerance, kPlanningSteps);
  if (left > tolerance) {
    goal.directions.clear();
    course.error = left;
    left = steering_.Solve({&goal, 1}, course.q, tolerance, kPlanningSteps);
    course.error += left;
  }
  course.arrived = left <= tolerance;
  if (aim.attitude == Aim::Attitude::kParallel || aim.attitude == Aim::Attitude::kSquare) {
    SquareUp(aim.attitude, course);
    course.error = course.is_held ? 0 : course.error + tolerance;
  }
  return course;
}

void Approach::SquareUp(Aim::Attitude attitude, Course& course) {
  Goal& goal = *course.goal;
  const Eigen::Matrix3d R_BA = PoseLink(cell_, course.q, goal.link_b).linear().transpose() *
                               PoseLink(cell_, course.q, goal.link_a).linear();
  const Eigen::Vector3d u_A = survey_.Of(cell_.pairs[course.pair].a).long_axis_B;
  if (attitude == Aim::Attitude::kParallel) {
    const Eigen::Vector3d u_B = survey_.Of(cell_.pairs[course.pair].b).long_axis_B;
    goal.directions = {{u_A, u_B * (u_B.dot(R_BA * u_A) < 0 ? -1 : 1)}};
  } else {
    const Eigen::Vector3d u_B = NearestAxis(R_BA * u_A);
    const Eigen::Vector3d v_A(u_A.z(), u_A.x(), u_A.y());
    goal.directions = {{u_A, u_B}, {v_A, NearestAxis(u_B.cross(R_BA * v_A).cross(u_B))}};
  }
  const double tolerance = kExactAngle * goal.lever;
  course.is_held = steering_.Solve({&goal, 1}, course.q, tolerance, kPlanningSteps) <= tolerance;
  if (course.is_held) return;
  goal.n_B = course.away_B;  // Few joints may still manage it, somewhere else along the surface.
  course.is_held = steering_.Solve({&goal, 1}, course.q, tolerance, kPlanningSteps) <= tolerance;
}

PairTruth Approach::Measure(const JointValues& q, int pair) {
  PairTruth truth = probe_.Measure(q, pair);
  last_measured_ = {q, GapOf(pair, truth, kNominal)};
  return truth;
}

std::optional<Touch> Approach::Follow(Course course, Envelope envelope) {
  last_measured_ = {};
  if (!CanGoOn()) return std::nullopt;
  const JointValues start = course.q;
  for (int retreats = 0;; ++retreats) {
    const PairTruth truth = Measure(course.q, course.pair);
    if (truth.distance > 0) return Close(course, truth, envelope);
    if (!course.goal || retreats == kMostRetreats || !CanGoOn()) return Touch{{}, start};
    // Overlapping bodies have no nearest points to steer by.
    course.goal->p_B += 4 * course.standoff * course.away_B;
    course.standoff *= 5;
    steering_.Solve({&*course.goal, 1}, course.q, kExactAngle * course.goal->lever, kClosingSteps);
  }
}

std::optional<Touch> Approach::Close(const Course& course, PairTruth truth, Envelope envelope) {
  const int pair = course.pair;
  JointValues q = course.q;
  std::optional<Touch> overlap;
  for (int measured = 1;;) {
    const double gap = GapOf(pair, truth, envelope);
    const Aim aim = AimAt(pair, q, truth);
    // Other points come nearer as the bodies turn, so a long step stops a little short.
    const double short_by = std::max(gap, 0.0) * std::clamp(gap / ScaleOf(pair), 1e-3, 0.05);
    Goal goal = Above(pair, aim, truth.distance - gap + resolution_ / 4 + short_by);
    if (course.is_held) {
      goal.directions = course.goal->directions;
      goal.lever = course.goal->lever;
    }
    if (gap > 0 && gap <= widest_clear_) {
      JointValues outward = steering_.Outward(goal, q);
      JointValues hazard = Stepped(cell_, q, outward, -1.02 * gap - resolution_ / 2);
      return Touch{std::move(q), std::move(hazard), std::move(outward), aim};
    }
    if (gap <= 0) overlap = Touch{{}, q};

    // Sliding by s across a body of radius r widens a gap g by s² / 2 (r + g), which this mimics.
    const double radii =
        survey_.Of(cell_.pairs[pair].a).size + survey_.Of(cell_.pairs[pair].b).size;
    if (gap > kStandoffShare * radii) goal.grip = std::sqrt(gap / (gap + 4 * radii));
    JointValues next = q;
    const double left = steering_.Solve({&goal, 1}, next, resolution_ / 100, kClosingSteps);
    if (left > (1 - kLeastProgress) * std::abs(gap) + resolution_) return overlap;
    for (int setbacks = 0;; ++setbacks) {
      if (++measured > kMostMeasurements || !CanGoOn()) return overlap;
      truth = Measure(next, pair);
      if (truth.distance == 0) {
        overlap = Touch{{}, next};
      } else if (std::abs(GapOf(pair, truth, envelope)) < std::max(std::abs(gap), resolution_)) {
        break;
      } else if (setbacks > 0) {
        return overlap;
      }
      std::ranges::transform(q, next, next.begin(), [](double a, double b) { return (a + b) / 2; });
    }
    if (GapOf(pair, truth, envelope) > (1 - kLeastProgress / 4) * std::abs(gap) + resolution_)
      return overlap;
    q = std::move(next);
  }
}

Aim Approach::AimAt(int pair, const JointValues& q, const PairTruth& truth) const {
  const Eigen::Isometry3d X_AW =
      PoseLink(cell_, q, cell_.bodies[cell_.pairs[pair].a].link).inverse();
  const Eigen::Isometry3d X_BW =
      PoseLink(cell_, q, cell_.bodies[cell_.pairs[pair].b].link).inverse();
  const Eigen::Vector3d n_W = (truth.p_WA - truth.p_WB).normalized();
  return {{X_AW * truth.p_WA, X_AW.linear() * -n_W}, {X_BW * truth.p_WB, X_BW.linear() * n_W}};
}

JointValues Approach::Outward(int pair, const Aim& aim, const JointValues& q) {
  return steering_.Outward(Above(pair, aim, 0), q);
}

double Approach::GapOf(int pair, const PairTruth& truth, Envelope envelope) const {
  return truth.distance - cell_.pairs[pair].clearance -
         (envelope == kWorstCase ? truth.deflection : 0);
}

void Approach::RedrawIdleJoints(int pair, JointValues& q, RandomStream& random) const {
  const Pair& bodies = cell_.pairs[pair];
  const std::vector<bool> moves =
      JointsBetween(cell_, cell_.bodies[bodies.a].link, cell_.bodies[bodies.b].link);
  JointValues drawn;
  random.Draw(cell_.joints, drawn);
  for (std::size_t j = 0; j < q.size(); ++j) {
    if (!moves[j]) q[j] = drawn[j];
  }
}

}  // namespace nearmiss
