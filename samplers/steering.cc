#include "samplers/steering.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "model/geometry/rigid_groups.h"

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
// Metres. A tenth of the accuracy of the oracle's distances.
constexpr double kChainTolerance = 1e-10;
constexpr int kChainSteps = 60;
// Metres that a radian between two grasps counts as, however small the payload.
constexpr double kLeastChainLever = 0.25;
// Of the Jacobian's squared size. If the chain leaves less, what is left is rounding.
constexpr double kFixedByChain = 1e-12;

std::vector<double> WithinLimits(const Cell& cell, std::span<const double> q,
                                 std::span<const double> step, double scale) {
  std::vector<double> moved(q.size());
  for (std::size_t j = 0; j < q.size(); ++j) {
    const double value = q[j] + scale * step[j];
    moved[j] =
        std::isnan(value) ? q[j] : std::clamp(value, cell.joints[j].lower, cell.joints[j].upper);
  }
  return moved;
}

/// Projects each row, which is a joint motion, on the null space of the chain's Jacobian.
void RemoveOpening(const Eigen::MatrixXd& chain, Eigen::MatrixXd& rows) {
  const double size_sq = chain.squaredNorm();
  if (size_sq == 0) return;
  Eigen::MatrixXd normal = chain.lazyProduct(chain.transpose());
  normal.diagonal().array() += kLeastDamping * size_sq;
  const Eigen::LLT<Eigen::MatrixXd> factors(normal);
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    const Eigen::VectorXd opening = chain.lazyProduct(rows.row(row).transpose());
    const Eigen::VectorXd weights = factors.solve(opening);
    rows.row(row) -= weights.transpose().lazyProduct(chain);
  }
}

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
  for (const int link : MovingLinksBetween(cell, link_a, link_b))
    between[cell.links[link].joint] = true;
  return between;
}

void Steering::Linearise(std::span<const Goal> goals, std::span<const double> q) {
  Eigen::Index rows = 0;
  const auto point_rows = [](const Goal& goal) {
    return goal.n_B && goal.lateral_weight == 0 ? 1 : 3;
  };
  for (const Goal& goal : goals) rows += point_rows(goal) + 3 * std::ssize(goal.directions);
  goals_.error.resize(rows);
  goals_.jacobian.setZero(rows, std::ssize(q));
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
      goals_.error[row] = n_W.dot(error_W);
      for (std::size_t i = 0; i < twists_.size(); ++i) {
        if (locked_[twists_[i].joint]) continue;
        goals_.jacobian(row, twists_[i].joint) +=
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

void Steering::LineariseChain(std::span<const double> q) {
  chain_.error.resize(6 * std::ssize(cell_.second_grasps));
  chain_.jacobian.setZero(chain_.error.size(), std::ssize(q));
  Eigen::Index row = 0;
  for (const SecondGrasp& grasp : cell_.second_grasps) {
    const int link = cell_.bodies[grasp.body].link;
    const int ancestor = CommonAncestor(cell_, link, grasp.holder);
    // C is the payload B, where its second holder would have it.
    twists_.clear();
    const Eigen::Isometry3d X_WB = PoseLink(cell_, q, link, &twists_, ancestor);
    const std::size_t twists_of_b = twists_.size();
    const Eigen::Isometry3d X_WC =
        PoseLink(cell_, q, grasp.holder, &twists_, ancestor) * grasp.X_HB;
    const double lever = std::max(grasp.reach, kLeastChainLever);
    const Eigen::AngleAxisd turn_W(X_WB.linear() * X_WC.linear().transpose());
    chain_.error.segment<6>(row) << X_WB.translation() - X_WC.translation(),
        lever * turn_W.angle() * turn_W.axis();
    for (std::size_t i = 0; i < twists_.size(); ++i) {
      const JointTwist& twist = twists_[i];
      if (locked_[twist.joint]) continue;
      const double sign = i < twists_of_b ? 1 : -1;
      chain_.jacobian.block<3, 1>(row, twist.joint) +=
          sign * twist.VelocityAt((i < twists_of_b ? X_WB : X_WC).translation());
      chain_.jacobian.block<3, 1>(row + 3, twist.joint) += sign * lever * twist.turn_W;
    }
    row += 6;
  }
}

Eigen::VectorXd Steering::Step(const Linearised& aim, std::span<const double> q,
                               double damping) const {
  const bool keeps_chain = &aim == &goals_ && !cell_.second_grasps.empty();
  Eigen::MatrixXd usable = aim.jacobian;
  Eigen::MatrixXd chain = keeps_chain ? chain_.jacobian : Eigen::MatrixXd();
  while (true) {
    if (keeps_chain) RemoveOpening(chain, usable);
    const double size_sq = usable.squaredNorm();
    if (size_sq == 0 || (keeps_chain && size_sq < kFixedByChain * aim.jacobian.squaredNorm()))
      return Eigen::VectorXd::Zero(usable.cols());
    Eigen::MatrixXd normal = usable.lazyProduct(usable.transpose());
    normal.diagonal().array() += damping * size_sq;
    const Eigen::VectorXd weights = normal.llt().solve(aim.error);
    Eigen::VectorXd step = -usable.transpose().lazyProduct(weights);
    bool is_blocked = false;
    for (Eigen::Index j = 0; j < step.size(); ++j) {
      const Joint& joint = cell_.joints[j];
      if ((step[j] < 0 && q[j] <= joint.lower) || (step[j] > 0 && q[j] >= joint.upper)) {
        usable.col(j).setZero();
        if (keeps_chain) chain.col(j).setZero();
        is_blocked = true;
      }
    }
    if (!is_blocked) return step;
  }
}

template <class Update>
double Steering::Descend(const Linearised& aim, Update update, std::vector<double>& q,
                         double tolerance, int steps) {
  double error = update(q);
  if (std::isinf(error)) return error;
  double damping = kFirstDamping;
  double longest = kLongestTurn;
  for (int stalls = 0; error > tolerance && steps > 0 && stalls < kMostStalls; --steps) {
    const Eigen::VectorXd step = Step(aim, q, damping);
    double turn = 0;
    for (Eigen::Index j = 0; j < step.size(); ++j) {
      if (cell_.joints[j].motion == Motion::kTurns) turn = std::max(turn, std::abs(step[j]));
    }
    std::vector<double> next =
        WithinLimits(cell_, q, {step.data(), q.size()}, turn > longest ? longest / turn : 1);
    if (next == q) break;
    const double next_error = update(next);
    if (!(next_error < kStalled * error)) ++stalls;
    if (next_error < error) {
      q = std::move(next);
      error = next_error;
      damping = std::max(damping / 10, kLeastDamping);
    } else {
      update(q);
      damping = std::max(damping * 30, kFirstDamping);
      longest = std::min(longest, turn) / 2;
    }
  }
  return error;
}

bool Steering::Close(std::vector<double>& q) {
  if (cell_.second_grasps.empty()) return true;
  const auto update = [&](const std::vector<double>& at) {
    LineariseChain(at);
    return chain_.error.norm();
  };
  return Descend(chain_, update, q, kChainTolerance, kChainSteps) <= kChainTolerance;
}

void Steering::KeepToChain(std::span<const double> q, std::vector<double>& motion) {
  if (cell_.second_grasps.empty()) return;
  LineariseChain(q);
  Eigen::Map<Eigen::RowVectorXd> values(motion.data(), std::ssize(motion));
  Eigen::MatrixXd row = values;
  RemoveOpening(chain_.jacobian, row);
  values = row;
}

double Steering::Solve(std::span<const Goal> goals, std::vector<double>& q, double tolerance,
                       int steps) {
  const auto update = [&](std::vector<double>& at) {
    if (!Close(at)) return std::numeric_limits<double>::infinity();
    Linearise(goals, at);
    return goals_.error.norm();
  };
  return Descend(goals_, update, q, tolerance, steps);
}

std::vector<double> Steering::Outward(const Goal& goal, std::span<const double> q) {
  LineariseChain(q);
  Linearise({&goal, 1}, q);
  goals_.error.setZero();
  goals_.error[0] = 1;
  const Eigen::VectorXd inward = Step(goals_, q, kLeastDamping);
  const double rate = goals_.jacobian.row(0).dot(inward);
  std::vector<double> outward(q.size());
  for (std::size_t j = 0; rate < 0 && j < q.size(); ++j) outward[j] = inward[j] / rate;
  return outward;
}

std::vector<double> Stepped(const Cell& cell, std::span<const double> q,
                            std::span<const double> step, double scale) {
  std::vector<double> moved = WithinLimits(cell, q, step, scale);
  if (!cell.second_grasps.empty() && !Steering(cell).Close(moved)) moved.assign(q.begin(), q.end());
  return moved;
}

}  // namespace nearmiss
