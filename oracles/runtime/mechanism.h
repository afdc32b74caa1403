// SPDX-License-Identifier: MIT
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "model/cell/cell.h"
#include "oracles/runtime/bounds.h"

namespace nearmiss::runtime {

/// A cell's kinematics and deflection terms, arranged for the vector kernels. Each moving joint has
/// one frame F, which moves along or about its z axis. Frame 0 is the world.
struct Mechanism {
  /// Without `envelope`, every allowance is 0.
  Mechanism(const Cell& cell, bool envelope);

  struct Frame {
    int parent = 0;
    Eigen::Isometry3d X_PF = Eigen::Isometry3d::Identity();  ///< With the joint at zero.
    bool slides = false;
    int joint = 0;
    double multiplier = 1;
    double offset = 0;
  };

  struct Mount {
    int frame = 0;
    Eigen::Isometry3d X_FB = Eigen::Isometry3d::Identity();
  };

  /// A tip load of any direction, or a weight.
  struct Load {
    int frame;
    Eigen::Vector3d p_F;
    double force;
    double moment;
    Eigen::Vector3d weight_W;
    bool spread;  ///< A boom's own weight, which does not bear on its end.
  };

  /// A joint's give fills one row of a block, and a boom's three: curvature at each end, and twist.
  struct JointGive {
    int frame;
    double play;
    double compliance;
    double travel_strain;  ///< Thermal growth of a sliding joint's travel.
    std::vector<Load> loads;
    int row;
  };
  struct BoomGive {
    int frame;
    Eigen::Vector3d p_FRoot;
    Eigen::Vector3d p_FEnd;
    Boom boom;
    double root_moment;  ///< From its own weight's offset from the beam.
    double end_moment;
    std::vector<Load> loads;
    int row;
  };

  /// A pose error fills two rows: its shift and its turn.
  struct PoseGive {
    int frame;
    Eigen::Vector3d p_FQ;
    PoseError error;
    int row;
  };

  /// One joint, boom or pose error on the way from a body up to the world. Its row sums the body's
  /// travel over this step and those before it.
  struct Step {
    enum class Kind { kJoint, kBoom, kOwnBoom, kPoseError } kind;
    int source;
    int row;
  };
  struct FlexingBody {
    int frame;
    CapsuleBound truth_F;
    double overhang;  ///< From its own link's boom.
    std::vector<Step> steps;
  };

  /// An allowance is the constant plus the two rows. Row 0 holds zeros.
  struct Allowance {
    double constant = 0;
    int row_a = 0;
    int row_b = 0;
  };

  std::size_t joint_count;
  std::vector<Frame> frames;
  std::vector<Mount> mounts;  ///< For each body.
  std::vector<JointGive> joint_gives;
  std::vector<BoomGive> boom_gives;
  std::vector<FlexingBody> flexing_bodies;
  std::vector<Allowance> allowances;  ///< For each pair.
  int rows = 1;
  std::vector<PoseGive> pose_gives;
};

}  // namespace nearmiss::runtime
