// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/cell/shape.h"

namespace nearmiss {

/// Marks an index that points nowhere.
constexpr int kNone = -1;

/// Radians or metres. Far beyond any real joint, and inside the range on which the vectorised sine
/// keeps its accuracy.
constexpr double kLargestJointValue = 1e4;

/// Metres. Beyond this, doubles lie too far apart for distances to be right to a nanometre.
constexpr double kLargestLength = 1e5;

enum class Motion { kFixed, kTurns, kSlides };

/// One entry of a configuration.
struct Joint {
  std::string name;
  Motion motion = Motion::kTurns;
  double lower = 0;
  double upper = 0;
  bool is_continuous = false;  ///< It has no limits: `lower` and `upper` only span all its poses.
};

/// A straight elastic beam in a link, clamped at its root. Every point of the link, and every child
/// link, rides on the nearest cross-section.
struct Boom {
  Eigen::Vector3d p_LRoot = Eigen::Vector3d::Zero();
  Eigen::Vector3d p_LEnd = Eigen::Vector3d::Zero();
  double bending_compliance = 0;  ///< 1 / EI.
  double torsion_compliance = 0;  ///< 1 / GJ.
  double thermal_curvature = 0;   ///< In any plane through the beam.
};

/// A bounded rigid motion of a link and all that it carries: a turn about any axis through point Q,
/// and a shift in any direction.
struct PoseError {
  enum class Kind {
    kUncertainty,  ///< The link keeps its shape.
    kFromParent,   ///< The link deforms, and adds this to the motion of those above it.
    kFromBase,     ///< The link deforms, and this replaces what its table gives those above it.
  };
  struct Size {
    double shift = 0;
    double turn = 0;
  };
  struct Row {
    double value = 0;  ///< Of the joint.
    Size size;
  };

  Kind kind = Kind::kUncertainty;
  std::string table = {};  ///< The name of the table that it is from, if any.
  Eigen::Vector3d p_LQ = Eigen::Vector3d::Zero();
  int joint = kNone;  ///< Without one, there is one row.
  /// By rising value. Sizes are linear between rows, and constant beyond them.
  std::vector<Row> rows = {};
  bool repeats = false;  ///< The rows span one period instead, and the last has the first's size.
  /// Q is fixed in the parent, whose frame `p_LQ` is then in, and the link's joint does not move
  /// it.
  bool is_above_joint = false;

  [[nodiscard]] Size At(double value) const;
  /// In a configuration of the cell.
  [[nodiscard]] Size In(std::span<const double> q) const {
    return joint == kNone ? rows.front().size : At(q[joint]);
  }
  /// The greatest shift and the greatest turn, at any value or at those between two.
  [[nodiscard]] Size Most() const;
  [[nodiscard]] Size Most(double lower, double upper) const;
};

/// How far a link and the joint above it may depart from their nominal shape.
struct Flex {
  double play = 0;        ///< Control error plus backlash, either way.
  double compliance = 0;  ///< Joint travel for a unit of torque or force.
  double strain = 0;      ///< Thermal growth or shrinkage about the link's origin.
  std::optional<Boom> boom;
  std::vector<PoseError> pose_errors = {};
};

/// A force and a moment of bounded size and any direction, applied at point Q of a link.
struct TipLoad {
  Eigen::Vector3d p_LQ = Eigen::Vector3d::Zero();
  double force = 0;
  double moment = 0;
};

/// A frame L in the cell's tree. It is frame J, fixed in the parent P, moved along or about `axis`
/// by `multiplier * q[joint] + offset`. Locked joints are folded into X_PJ.
struct Link {
  std::string name;
  int parent = kNone;
  Eigen::Isometry3d X_PJ = Eigen::Isometry3d::Identity();
  Motion motion = Motion::kFixed;
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();  ///< Of unit length, in J.
  int joint = kNone;
  double multiplier = 1;
  double offset = 0;

  Flex flex;
  std::optional<TipLoad> load;
  Eigen::Vector3d weight_W = Eigen::Vector3d::Zero();  ///< Newtons; zero without gravity.
  Eigen::Vector3d p_LCom = Eigen::Vector3d::Zero();
};

enum class BodyKind { kLink, kObstacle, kPayload };

/// Something that can be hit. Its frame is its link's.
struct Body {
  std::string name;
  BodyKind kind = BodyKind::kLink;
  int link = 0;
  int robot = kNone;  ///< For a grasped payload, the robot that holds it.
  std::vector<Shape> truth;
  std::vector<Shape> model;  ///< Empty makes the body invisible to the checker.
  bool fitted = false;       ///< nearmiss, not the user, supplies the model.
  double fixed_deflection = 0;
};

/// Two bodies that can move relative to each other and must not touch; a < b.
struct Pair {
  int a = 0;
  int b = 0;
  bool excluded = false;  ///< The checker skips it; the oracle does not.
  double margin = 0;
  double clearance = 0;
  std::optional<double> deflection = {};  ///< Replaces the computed bound.
  std::string reason = {};                ///< For the exclusion or the rule, if any.
};

/// Two bodies whose contact is by design.
struct AllowedPair {
  int a = 0;
  int b = 0;
  std::string reason;
};

struct NamedPose {
  std::string name;
  std::vector<double> q;
};

/// A second link H that holds a grasped payload B, and so closes a chain. B hangs from its first
/// holder; the cell can take only those configurations in which H has it at X_HB too.
struct SecondGrasp {
  int body = 0;
  int holder = 0;
  Eigen::Isometry3d X_HB = Eigen::Isometry3d::Identity();
  double reach = 0;         ///< No point of the payload is further from its origin.
  double tolerance = 1e-4;  ///< How far apart the two holders may put a point, in a given pose.
};

/// Robots, obstacles and payloads in one world frame W.
struct Cell {
  std::vector<std::string> robots;
  std::vector<Joint> joints;
  std::vector<Link> links = {Link{}};  ///< Link 0 is the world; parents come before children.
  std::vector<Body> bodies;
  std::vector<Pair> pairs;  ///< Sorted by (a, b).
  std::vector<AllowedPair> allowed;
  std::vector<NamedPose> poses;
  std::vector<SecondGrasp> second_grasps = {};
};

/// Whether any term lets the worst case differ from the nominal one.
[[nodiscard]] bool HasDeflection(const Cell& cell);

/// A pose error that moves a body.
struct ActingError {
  const PoseError* error;
  int owner;  ///< The link whose error it is.
  int link;   ///< The link L in which its point Q is fixed.
  /// It counts for a pair whose common ancestor is this link or above it, so has no greater index.
  int counts_from;
};

/// Those that move a body on this link. They point into the cell.
[[nodiscard]] std::vector<ActingError> PoseErrorsOn(const Cell& cell, int link);

/// The nearest link at or above `link` that a joint moves; 0 if it is fixed in the world.
[[nodiscard]] int RigidRoot(const Cell& cell, int link);

/// The lowest link that is at or above both.
[[nodiscard]] int CommonAncestor(const Cell& cell, int link_a, int link_b);

/// Every joint at zero, or at its nearest limit.
[[nodiscard]] std::vector<double> ZeroPose(const Cell& cell);

}  // namespace nearmiss
