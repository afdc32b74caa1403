#pragma once

#include <span>
#include <vector>

#include "model/cell/cell.h"

// Kinematics for steering a search. No verdict rests on it: the oracle judges wherever it leads.

namespace nearmiss {

/// How a joint moves a link: its twist for a unit of travel, in the world.
struct JointTwist {
  int joint = kNone;
  Eigen::Vector3d turn_W;
  Eigen::Vector3d slide_W;  ///< Of the point at the world's origin.

  [[nodiscard]] Eigen::Vector3d VelocityAt(const Eigen::Vector3d& p_W) const {
    return slide_W + turn_W.cross(p_W);
  }
};

/// Returns X_WL. If there are `twists`, adds those of the joints above `link` and below `ancestor`.
Eigen::Isometry3d PoseLink(const Cell& cell, std::span<const double> q, int link,
                           std::vector<JointTwist>* twists = nullptr, int ancestor = 0);

/// For each joint, whether it moves one link relative to the other.
[[nodiscard]] std::vector<bool> JointsBetween(const Cell& cell, int link_a, int link_b);

/// Where link A should be, relative to link B.
struct Goal {
  int link_a = 0;
  int link_b = 0;
  Eigen::Vector3d p_A = Eigen::Vector3d::Zero();  ///< These two points should meet.
  Eigen::Vector3d p_B = Eigen::Vector3d::Zero();
  std::optional<Eigen::Vector3d> n_B = {};  ///< If set, their offset along it counts in full,
  double lateral_weight = 0;                ///< and this share of their offset across it.
  /// Unit vectors in A and in B that should be equal.
  std::vector<std::pair<Eigen::Vector3d, Eigen::Vector3d>> directions = {};
  double lever = 1;  ///< The metres that a radian between two directions counts as.
};

/// Inverse kinematics by damped least squares, within the limits and along the cell's closed chain,
/// if it has one. An instance serves one thread.
class Steering {
 public:
  /// The cell must outlive this.
  explicit Steering(const Cell& cell) : cell_(cell), locked_(cell.joints.size()) {}

  /// Joints that stay as they are, from now on.
  void Lock(std::vector<bool> locked) { locked_ = std::move(locked); }

  /// Moves `q` onto the closed chain, to a tenth of a nanometre. Returns false if that fails.
  [[nodiscard]] bool Close(std::vector<double>& q);

  /// Takes out of a joint motion what would open the chain at `q`, to first order.
  void KeepToChain(std::span<const double> q, std::vector<double>& motion);

  /// Moves `q` towards the goals, and returns the error that is left, in metres. That is infinite
  /// if `q` is off the chain, and cannot be moved onto it.
  double Solve(std::span<const Goal> goals, std::vector<double>& q, double tolerance, int steps);

  /// The least joint motion that carries A's point a metre along the goal's `n_B`, which must be
  /// set, to first order. It keeps the directions, and leaves joints within their limits if it is
  /// followed backwards. Zero if no joint does that.
  [[nodiscard]] std::vector<double> Outward(const Goal& goal, std::span<const double> q);

 private:
  /// How far some goals are missed, and how each joint changes that.
  struct Linearised {
    Eigen::VectorXd error;
    Eigen::MatrixXd jacobian;
  };

  void Linearise(std::span<const Goal> goals, std::span<const double> q);
  void LineariseChain(std::span<const double> q);
  /// `update(q)` fills `aim`, and returns the size of its error. It may move `q`.
  template <class Update>
  double Descend(const Linearised& aim, Update update, std::vector<double>& q, double tolerance,
                 int steps);
  /// The step that would cancel the error. For the goals', it keeps the chain closed.
  [[nodiscard]] Eigen::VectorXd Step(const Linearised& aim, std::span<const double> q,
                                     double damping) const;

  const Cell& cell_;
  std::vector<bool> locked_;
  Linearised goals_;
  Linearised chain_;
  std::vector<JointTwist> twists_;
};

/// `q + scale * step`, held within the limits and moved onto the closed chain; `q` if that fails.
[[nodiscard]] std::vector<double> Stepped(const Cell& cell, std::span<const double> q,
                                          std::span<const double> step, double scale);

}  // namespace nearmiss
