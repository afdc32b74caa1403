#pragma once

#include <memory>
#include <vector>

#include "oracles/exact/exact_cell.h"

namespace nearmiss::fit {

/// Every configuration between these two.
struct JointBox {
  std::vector<double> lower;
  std::vector<double> upper;
};

[[nodiscard]] JointBox WholeRange(const Cell& cell);

/// For each body, its Reach from the ExactCell, or else a new one. On all threads.
using Reaches = std::vector<std::shared_ptr<const exact::Reach>>;
[[nodiscard]] Reaches FindReaches(const exact::ExactCell& exact_cell);

/// Bounds how far one pair's distance can fall, and how large its δ can be, over a box of joint
/// values, as docs/proof.md argues. An instance serves one thread.
class PairBounds {
 public:
  /// `exact_cell` and `reaches` must outlive this.
  PairBounds(const exact::ExactCell& exact_cell, const Reaches& reaches, int pair);

  /// The joints that move one body against the other, in order.
  [[nodiscard]] const std::vector<int>& joints() const { return joints_; }

  void Take(const JointBox& box);

  [[nodiscard]] const std::vector<double>& center() const { return center_; }
  /// Nowhere in the box is the distance less than at its centre by more than this.
  [[nodiscard]] double travel() const { return travel_; }
  /// The joint that adds most to the travel.
  [[nodiscard]] int widest_joint() const { return widest_joint_; }
  /// δ is nowhere greater in the box, whatever the values of the other joints.
  [[nodiscard]] double Deflection() const;
  /// A point that goes with one body, and is here at the centre, moves no further against the
  /// other.
  [[nodiscard]] double TravelOf(const Eigen::Vector3d& p_W) const;

  /// A link whose joint moves one body against the other.
  struct MovingLink {
    int link;
    double half;                  ///< The most that its joint is from its value at the centre.
    std::array<double, 2> moves;  ///< How far that can move A, or else B.
  };
  /// In order from A to B.
  [[nodiscard]] const std::vector<MovingLink>& chain() const { return chain_; }
  /// The travel is least if this many of them move A, and the others B.
  [[nodiscard]] int still() const { return still_; }
  /// Each link's pose at the centre.
  [[nodiscard]] const std::vector<Eigen::Isometry3d>& X_WL() const { return X_WL_; }
  /// Metres. Far more than the rounding of placing a body.
  [[nodiscard]] double slack() const { return slack_; }

 private:
  struct Ball {
    Eigen::Vector3d center;
    double radius = 0;

    /// From the line through `p` along `axis`; from the point if that is zero.
    [[nodiscard]] double ReachFrom(const Eigen::Vector3d& p, const Eigen::Vector3d& axis) const;
  };

  /// A link on the way from a body up to the common ancestor, and the most that it ever yields.
  struct Step {
    int link;
    Ball body_L;  ///< Holds the body in every configuration.
    double joint_give = 0;
    double growth = 0;
    double root_curvature = 0;
    double end_curvature = 0;
    double twist = 0;
    double travel = 0;  ///< Of the body against the link's parent, from this joint, over the box.
  };

  /// A pose error that counts for the pair, and the most that it is in the box.
  struct BoxedError {
    ActingError acting;
    Ball body_L;  ///< As a step's.
    PoseError::Size size;
  };

  [[nodiscard]] Ball InParent(Ball ball, int index) const;
  [[nodiscard]] Ball Sweep(const Eigen::Vector3d& p, int link, int top) const;
  [[nodiscard]] Step MakeStep(int index, const Ball& body_L) const;
  [[nodiscard]] double ReachOf(int side, int link, const Eigen::Vector3d& p_L,
                               const Eigen::Vector3d& axis_L) const;
  [[nodiscard]] double Displacement(int side) const;
  [[nodiscard]] double PoseErrorShare(int side, const BoxedError& error) const;

  const Cell& cell_;
  const Pair& pair_;
  std::array<const Body*, 2> bodies_;
  std::array<const exact::Reach*, 2> reaches_;
  std::array<std::vector<Step>, 2>
      steps_;  ///< From each body's link to the ancestor, both included.
  std::array<std::vector<BoxedError>, 2> errors_;
  std::vector<int> joints_;
  double slack_ = 0;

  std::vector<double> center_;
  std::vector<Eigen::Isometry3d> X_WL_;
  std::vector<MovingLink> chain_;
  int still_ = 0;
  double travel_ = 0;
  int widest_joint_ = kNone;
};

}  // namespace nearmiss::fit
