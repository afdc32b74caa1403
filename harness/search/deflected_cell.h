#pragma once

#include <span>
#include <vector>

#include "model/cell/cell.h"

namespace nearmiss {

/// What a pose error actually is.
struct PoseOffset {
  Eigen::Vector3d shift_W = Eigen::Vector3d::Zero();
  Eigen::Vector3d turn_W = Eigen::Vector3d::Zero();  ///< A rotation vector.
};

/// What one link and the joint above it are actually subjected to.
struct LinkState {
  double play = 0;    ///< Radians or metres by which the joint is off.
  double strain = 0;  ///< Thermal.
  Eigen::Vector3d force_W = Eigen::Vector3d::Zero();  ///< At its load's point.
  Eigen::Vector3d moment_W = Eigen::Vector3d::Zero();
  Eigen::Vector3d bow_W = Eigen::Vector3d::Zero();  ///< Its boom's thermal turn for each metre.
  std::vector<PoseOffset> offsets = {};             ///< For each of its pose errors.
};

/// One actual state of a cell, where δ bounds them all.
struct CellState {
  std::vector<LinkState> links;
  bool has_weight = true;
};

/// Places a cell's material as docs/deflection.md models it: loads act on the nominal shape, joints
/// yield, and booms bend and twist section by section. It shares no code with δ.
class DeflectedCell {
 public:
  /// The cell must outlive this.
  DeflectedCell(const Cell& cell, std::span<const double> q);

  [[nodiscard]] const Eigen::Isometry3d& NominalPose(int link) const { return X_WL_[link]; }

  /// The rigid pose of the link's material around point P, under `share` of everything in the
  /// state. It carries P itself exactly.
  [[nodiscard]] Eigen::Isometry3d PoseAt(const CellState& state, double share, int link,
                                         const Eigen::Vector3d& p_LP) const;

 private:
  /// A force through a point, and a couple, in the frame of the link L that bears them.
  struct Load {
    Eigen::Vector3d p_LEntry;  ///< Where it enters that link.
    Eigen::Vector3d p_L;
    Eigen::Vector3d force_L;
    Eigen::Vector3d moment_L;

    [[nodiscard]] Eigen::Vector3d MomentAbout(const Eigen::Vector3d& p_LO) const {
      return (p_L - p_LO).cross(force_L) + moment_L;
    }
  };

  /// As PoseAt, without the tables from the base, which are not handed down the chain.
  [[nodiscard]] Eigen::Isometry3d ChainPoseAt(const CellState& state, double share, int link,
                                              const Eigen::Vector3d& p_LP) const;
  /// The motion of one of a link's pose errors, in that link's frame.
  [[nodiscard]] Eigen::Isometry3d Offset(const CellState& state, double share, int link,
                                         std::size_t error) const;
  [[nodiscard]] std::vector<Load> LoadsOn(const CellState& state, int link) const;
  [[nodiscard]] Eigen::Isometry3d Bend(const CellState& state, double share, int link,
                                       std::span<const Load> loads,
                                       const Eigen::Vector3d& p_LP) const;

  const Cell& cell_;
  std::vector<double> q_;
  std::vector<Eigen::Isometry3d> X_WL_;
};

}  // namespace nearmiss
