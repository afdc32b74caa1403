#include "samplers/steering.h"

#include <Eigen/Cholesky>
#include <algorithm>

namespace nearmiss {
namespace {

// Radians. Beyond this the linearisation says little.
constexpr double kLongestTurn = 0.7;
// Of the Jacobian's squared size. The least keeps the normal equations definite.
constexpr double kFirstDamping = 1e-5;
constexpr double kLeastDamping = 1e-12;
// A step that leaves more than this share of the error has all but reached a local minimum.
constexpr double kStalled = 0.97;
constexpr int kMostStalls = 4;

}  // namespace

Eigen::Isometry3d PoseLink(const Cell& cell, std::span<const double> q, int link,
                           std::vector<JointTwist>* twists, int ancestor) {
  if (link == 0) return Eigen::Isometry3d::Identity();
  const Link& own = cell.links[link];
  Eigen::Isometry3d X_WL =
      PoseLink(cell, q, own.parent, link == ancestor ? nullptr : twists, ancestor) * own.X_PJ;
  if (own.motion == Motion::kFixed) return X_WL;
  const bool turns = own.motion == Motion::kTurns;
  if (twists != nullptr && link != ancestor) {
    const Eigen::Vector3d axis_W = own.multiplier * (X_WL.linear() * own.axis);
    twists->push_back(turns ? JointTwist{own.joint, axis_W, X_WL.translation().cross(axis_W)}
                            : JointTwist{own.joint, Eigen::Vector3d::Zero(), axis_W});
  }
  const double value = own.multiplier * q[own.joint] + own.offset;
  return turns ? X_WL.rotate(Eigen::AngleAxisd(value, own.axis)) : X_WL.translate(value * own.axis);
}

std::vector<bool> JointsBetween(const Cell& cell, int link_a, int link_b) {
  std::vector<bool> between(cell.joints.size());
  const int ancestor = CommonAncestor(cell, link_a, link_b);
  for (int link : {link_a, link_b}) {
    for (; link != ancestor; link = cell.links[link].parent) {
      if (cell.links[link].motion != Motion::kFixed) between[cell.links[link].joint] = true;
    }
  }
  return between;
}

void Steering::Linearise(std::span<const Goal> goals, std::span<const double> q) {
  Eigen::Index rows = 0;
  const auto point_rows = [](const Goal& goal) {
    return goal.n_B && goal.lateral_weight == 0 ? 1 : 3;
  };
  for (const Goal& goal : goals) rows += point_rows(goal) + 3 * std::ssize(goal.directions);
  error_.resize(rows);
  jacobian_.setZero(rows, std::ssize(q));
  Eigen::Index row = 0;
  for (const Goal& goal : goals) {
    const int ancestor = CommonAncestor(cell_, goal.link_a, goal.link_b);
    twists_.clear();
    const Eigen::Isometry3d X_WA = PoseLink(cell_, q, goal.link_a, &twists_, ancestor);
    const std::size_t twists_of_a = twists_.size();
    const Eigen::Isometry3d X_WB = PoseLink(cell_, q, goal.link_b, &twists_, ancestor);
    // Each error is seen from B, so B's joints move A's features backwards.
    const auto add_row = [&](const Eigen::Vector3d& n_W, const Eigen::Vector3d& error_W,
                             const auto& rate_of) {
      error_[row] = n_W.dot(error_W);
      for (std::size_t i = 0; i < twists_.size(); ++i) {
        if (locked_[twists_[i].joint]) continue;
        jacobian_(row, twists_[i].joint) +=
            (i < twists_of_a ? 1 : -1) * n_W.dot(rate_of(twists_[i]));
      }
      ++row;
    };
    const Eigen::Vector3d p_W = X_WA * goal.p_A;
    const Eigen::Vector3d offset_W = p_W - X_WB * goal.p_B;
    Eigen::Matrix3d axes_B = Eigen::Matrix3d::Identity();
    if (goal.n_B) {
      const Eigen::Vector3d across_B = goal.lateral_weight * goal.n_B->unitOrthogonal();
      axes_B << *goal.n_B, across_B, goal.n_B->cross(across_B);
    }
    for (int axis = 0; axis < point_rows(goal); ++axis) {
      add_row(X_WB.linear() * axes_B.col(axis), offset_W,
              [&](const JointTwist& twist) { return twist.VelocityAt(p_W); });
    }
    for (const auto& [u_A, u_B] : goal.directions) {
      const Eigen::Vector3d u_W = goal.lever * (X_WA.linear() * u_A);
      for (int axis = 0; axis < 3; ++axis) {
        add_row(
            X_WB.linear().col(axis), u_W - goal.lever * (X_WB.linear() * u_B),
            [&](const JointTwist& twist) -> Eigen::Vector3d { return twist.turn_W.cross(u_W); });
      }
    }
  }
}

Eigen::VectorXd Steering::Step(std::span<const double> q, double damping) const {
  Eigen::MatrixXd usable = jacobian_;
  while (true) {
    const double size_sq = usable.squaredNorm();
    if (size_sq == 0) return Eigen::VectorXd::Zero(usable.cols());
    Eigen::MatrixXd normal = usable.lazyProduct(usable.transpose());
    normal.diagonal().array() += damping * size_sq;
    const Eigen::VectorXd weights = normal.llt().solve(error_);
    Eigen::VectorXd step = -usable.transpose().lazyProduct(weights);
    bool is_blocked = false;
    for (Eigen::Index j = 0; j < step.size(); ++j) {
      const Joint& joint = cell_.joints[j];
      if ((step[j] < 0 && q[j] <= joint.lower) || (step[j] > 0 && q[j] >= joint.upper)) {
        usable.col(j).setZero();
        is_blocked = true;
      }
    }
    if (!is_blocked) return step;
  }
}

double Steering::Solve(std::span<const Goal> goals, std::vector<double>& q, double tolerance,
                       int steps) {
  Linearise(goals, q);
  double error = error_.norm();
  double damping = kFirstDamping;
  double longest = kLongestTurn;
  for (int stalls = 0; error > tolerance && steps > 0 && stalls < kMostStalls; --steps) {
    const Eigen::VectorXd step = Step(q, damping);
    double turn = 0;
    for (Eigen::Index j = 0; j < step.size(); ++j) {
      if (cell_.joints[j].motion == Motion::kTurns) turn = std::max(turn, std::abs(step[j]));
    }
    std::vector<double> next =
        Stepped(cell_, q, {step.data(), q.size()}, turn > longest ? longest / turn : 1);
    if (next == q) break;
    Linearise(goals, next);
    const double next_error = error_.norm();
    if (!(next_error < kStalled * error)) ++stalls;
    if (next_error < error) {
      q = std::move(next);
      error = next_error;
      damping = std::max(damping / 10, kLeastDamping);
    } else {
      Linearise(goals, q);
      damping = std::max(damping * 30, kFirstDamping);
      longest = std::min(longest, turn) / 2;
    }
  }
  return error;
}

std::vector<double> Steering::Outward(const Goal& goal, std::span<const double> q) {
  Linearise({&goal, 1}, q);
  error_.setZero();
  error_[0] = 1;
  const Eigen::VectorXd inward = Step(q, kLeastDamping);
  const double rate = jacobian_.row(0).dot(inward);
  std::vector<double> outward(q.size());
  for (std::size_t j = 0; rate < 0 && j < q.size(); ++j) outward[j] = inward[j] / rate;
  return outward;
}

std::vector<double> Stepped(const Cell& cell, std::span<const double> q,
                            std::span<const double> step, double scale) {
  std::vector<double> moved(q.size());
  for (std::size_t j = 0; j < q.size(); ++j) {
    const double value = q[j] + scale * step[j];
    moved[j] =
        std::isnan(value) ? q[j] : std::clamp(value, cell.joints[j].lower, cell.joints[j].upper);
  }
  return moved;
}

}  // namespace nearmiss
