#include "samplers/approach.h"

#include <algorithm>

#include "samplers/closed_chain.h"

namespace nearmiss {
namespace {

constexpr double kStandoffShare = 0.05;  // Of the smaller body's size.
constexpr int kPlanningSteps = 25;
constexpr int kClosingSteps = 6;
constexpr int kMostRetreats = 3;
constexpr int kMostMeasurements = 16;
// Metres. From here one linear step lands within a micrometre of its aim.
constexpr double kCoarseGap = 3e-5;
// Radians. An alignment this near its aim is as degenerate as the aim itself.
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

Approach::Approach(const Cell& cell, const LandmarkCache& landmark_cache, Probe& probe,
                   std::int64_t queries, std::optional<double> resolution)
    : cell_(cell),
      landmark_cache_(landmark_cache),
      probe_(probe),
      queries_(queries),
      resolution_(resolution.value_or(kDefaultResolution)),
      widest_clear_(resolution.value_or(kCoarseGap)),
      steering_(cell) {}

std::array<double, 2> Approach::SizesOf(int pair) const {
  return {landmark_cache_.Of(cell_.pairs[pair].a).size,
          landmark_cache_.Of(cell_.pairs[pair].b).size};
}

Aim Approach::PickAim(int pair, RandomStream& random) const {
  return {landmark_cache_.Of(cell_.pairs[pair].a).Pick(random),
          landmark_cache_.Of(cell_.pairs[pair].b).Pick(random),
          random.Below(4) == 0 ? Aim::Alignment::kAny : Aim::Alignment::kFacing};
}

Goal Approach::Above(int pair, const Aim& aim, double distance) const {
  const Pair& bodies = cell_.pairs[pair];
  return {cell_.bodies[bodies.a].link, cell_.bodies[bodies.b].link, aim.a.p_B,
          aim.b.p_B + distance * aim.b.n_B, aim.b.n_B};
}

PreContact Approach::Plan(int pair, const Aim& aim, JointValues start,
                          std::optional<double> standoff) {
  const Pair& bodies = cell_.pairs[pair];
  PreContact pre_contact{pair, std::move(start)};
  pre_contact.standoff = standoff.value_or(bodies.clearance + kStandoffShare * ScaleOf(pair));
  pre_contact.away_B = aim.b.n_B;
  Goal& goal = pre_contact.goal.emplace(Above(pair, aim, pre_contact.standoff));
  goal.n_B.reset();
  goal.lever = std::clamp(std::ranges::max(SizesOf(pair)), 0.0, 10 * ScaleOf(pair));
  const double tolerance = kStandoffShare * ScaleOf(pair) / 4;
  if (aim.alignment != Aim::Alignment::kAny) goal.directions = {{-aim.a.n_B, aim.b.n_B}};
  double left = steering_.Solve({&goal, 1}, pre_contact.q, tolerance, kPlanningSteps);
  if (left > tolerance) {
    goal.directions.clear();
    pre_contact.error = left;
    left = steering_.Solve({&goal, 1}, pre_contact.q, tolerance, kPlanningSteps);
    pre_contact.error += left;
  }
  pre_contact.arrived = left <= tolerance;
  if (aim.alignment == Aim::Alignment::kParallel || aim.alignment == Aim::Alignment::kSquare) {
    Align(aim.alignment, pre_contact);
    pre_contact.error = pre_contact.is_held ? 0 : pre_contact.error + tolerance;
  }
  return pre_contact;
}

void Approach::Align(Aim::Alignment alignment, PreContact& pre_contact) {
  Goal& goal = *pre_contact.goal;
  const Eigen::Matrix3d R_BA = PoseLink(cell_, pre_contact.q, goal.link_b).linear().transpose() *
                               PoseLink(cell_, pre_contact.q, goal.link_a).linear();
  const Eigen::Vector3d u_A = landmark_cache_.Of(cell_.pairs[pre_contact.pair].a).long_axis_B;
  if (alignment == Aim::Alignment::kParallel) {
    const Eigen::Vector3d u_B = landmark_cache_.Of(cell_.pairs[pre_contact.pair].b).long_axis_B;
    goal.directions = {{u_A, u_B * (u_B.dot(R_BA * u_A) < 0 ? -1 : 1)}};
  } else {
    const Eigen::Vector3d u_B = NearestAxis(R_BA * u_A);
    const Eigen::Vector3d v_A(u_A.z(), u_A.x(), u_A.y());
    goal.directions = {{u_A, u_B}, {v_A, NearestAxis(u_B.cross(R_BA * v_A).cross(u_B))}};
  }
  const double tolerance = kExactAngle * goal.lever;
  pre_contact.is_held =
      steering_.Solve({&goal, 1}, pre_contact.q, tolerance, kPlanningSteps) <= tolerance;
  if (pre_contact.is_held) return;
  goal.n_B =
      pre_contact.away_B;  // Few joints may still manage it, somewhere else along the surface.
  pre_contact.is_held =
      steering_.Solve({&goal, 1}, pre_contact.q, tolerance, kPlanningSteps) <= tolerance;
}

PairTruth Approach::Measure(const JointValues& q, int pair) {
  PairTruth truth = probe_.Measure(q, pair);
  last_measured_ = {q, GapOf(pair, truth, kNominal)};
  return truth;
}

std::optional<ContactBracket> Approach::Follow(PreContact pre_contact, Envelope envelope) {
  last_measured_ = {};
  if (!CanGoOn()) return std::nullopt;
  const JointValues start = pre_contact.q;
  for (int retreats = 0;; ++retreats) {
    const PairTruth truth = Measure(pre_contact.q, pre_contact.pair);
    if (truth.distance > 0) return Close(pre_contact, truth, envelope);
    if (!pre_contact.goal || retreats == kMostRetreats || !CanGoOn())
      return ContactBracket{{}, start};
    // Overlapping bodies have no nearest points to steer by.
    pre_contact.goal->p_B += 4 * pre_contact.standoff * pre_contact.away_B;
    pre_contact.standoff *= 5;
    steering_.Solve({&*pre_contact.goal, 1}, pre_contact.q, kExactAngle * pre_contact.goal->lever,
                    kClosingSteps);
  }
}

std::optional<ContactBracket> Approach::Close(const PreContact& pre_contact, PairTruth truth,
                                              Envelope envelope) {
  const int pair = pre_contact.pair;
  JointValues q = pre_contact.q;
  std::optional<ContactBracket> overlap;
  for (int measured = 1;;) {
    const double gap = GapOf(pair, truth, envelope);
    const Aim aim = AimAt(pair, q, truth);
    // Other points come nearer as the bodies turn, so a long step stops a little short.
    const double short_by = std::max(gap, 0.0) * std::clamp(gap / ScaleOf(pair), 1e-3, 0.05);
    Goal goal = Above(pair, aim, truth.distance - gap + resolution_ / 4 + short_by);
    if (pre_contact.is_held) {
      goal.directions = pre_contact.goal->directions;
      goal.lever = pre_contact.goal->lever;
    }
    if (gap > 0 && gap <= widest_clear_) {
      JointValues outward = steering_.Outward(goal, q);
      JointValues hazard = Stepped(cell_, q, outward, -1.02 * gap - resolution_ / 2);
      return ContactBracket{std::move(q), std::move(hazard), std::move(outward), aim};
    }
    if (gap <= 0) overlap = ContactBracket{{}, q};

    // Sliding by s across a body of radius r widens a gap g by s² / 2 (r + g), which this mimics.
    const auto [size_a, size_b] = SizesOf(pair);
    const double radii = size_a + size_b;
    if (gap > kStandoffShare * radii) goal.lateral_weight = std::sqrt(gap / (gap + 4 * radii));
    JointValues next = q;
    const double left = steering_.Solve({&goal, 1}, next, resolution_ / 100, kClosingSteps);
    if (left > (1 - kLeastProgress) * std::abs(gap) + resolution_) return overlap;
    for (int setbacks = 0;; ++setbacks) {
      if (++measured > kMostMeasurements || !CanGoOn()) return overlap;
      truth = Measure(next, pair);
      if (truth.distance == 0) {
        overlap = ContactBracket{{}, next};
      } else if (std::abs(GapOf(pair, truth, envelope)) < std::max(std::abs(gap), resolution_)) {
        break;
      } else if (setbacks > 0) {
        return overlap;
      }
      std::ranges::transform(q, next, next.begin(), [](double a, double b) { return (a + b) / 2; });
      if (!steering_.Close(next)) return overlap;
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
  const std::vector<bool> moves = WithChain(
      cell_, JointsBetween(cell_, cell_.bodies[bodies.a].link, cell_.bodies[bodies.b].link));
  JointValues drawn;
  DrawOnChain(cell_, random, drawn);
  for (std::size_t j = 0; j < q.size(); ++j) {
    if (!moves[j]) q[j] = drawn[j];
  }
}

}  // namespace nearmiss
