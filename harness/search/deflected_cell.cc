#include "harness/search/deflected_cell.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "oracles/exact/kinematics.h"

namespace nearmiss {
namespace {

// The midpoint rule then falls short of a cantilever's travel by one part in 4,000.
constexpr int kBeamSegments = 32;

}  // namespace

DeflectedCell::DeflectedCell(const Cell& cell, std::span<const double> q)
    : cell_(cell), q_(q.begin(), q.end()) {
  exact::PlaceLinks(cell, q, X_WL_);
}

std::vector<DeflectedCell::Load> DeflectedCell::LoadsOn(const CellState& state, int link) const {
  const Eigen::Isometry3d X_LW = X_WL_[link].inverse();
  std::vector<Load> loads;
  for (int index = link; index < std::ssize(cell_.links); ++index) {
    const Link& loaded = cell_.links[index];
    const bool weighs = state.has_weight && !loaded.weight_W.isZero(0);
    if ((!weighs && !loaded.load) || CommonAncestor(cell_, index, link) != link) continue;
    int child = index;
    while (child != link && cell_.links[child].parent != link) child = cell_.links[child].parent;
    const auto add = [&](const Eigen::Vector3d& p, const Eigen::Vector3d& force_W,
                         const Eigen::Vector3d& moment_W) {
      loads.push_back({child == link ? p : Eigen::Vector3d(cell_.links[child].X_PJ.translation()),
                       X_LW * (X_WL_[index] * p), X_LW.linear() * force_W,
                       X_LW.linear() * moment_W});
    };
    if (weighs) add(loaded.p_LCom, loaded.weight_W, Eigen::Vector3d::Zero());
    if (loaded.load)
      add(loaded.load->p_LQ, state.links[index].force_W, state.links[index].moment_W);
  }
  return loads;
}

Eigen::Isometry3d DeflectedCell::Bend(const CellState& state, double share, int link,
                                      std::span<const Load> loads,
                                      const Eigen::Vector3d& p_LP) const {
  const Boom& boom = *cell_.links[link].flex.boom;
  const Eigen::Vector3d axis_L = (boom.p_LEnd - boom.p_LRoot).normalized();
  const auto station_of = [&](const Eigen::Vector3d& p_L) {
    return std::clamp(axis_L.dot(p_L - boom.p_LRoot), 0.0, (boom.p_LEnd - boom.p_LRoot).norm());
  };
  const Eigen::Vector3d bow_L = X_WL_[link].linear().transpose() * state.links[link].bow_W;
  const double length = station_of(p_LP) / kBeamSegments;
  Eigen::Isometry3d moved = Eigen::Isometry3d::Identity();
  for (int segment = 0; segment < kBeamSegments; ++segment) {
    const double station = (segment + 0.5) * length;
    const Eigen::Vector3d p_L = boom.p_LRoot + station * axis_L;
    Eigen::Vector3d moment_L = Eigen::Vector3d::Zero();
    for (const Load& load : loads) {
      if (station_of(load.p_LEntry) > station) moment_L += load.MomentAbout(p_L);
    }
    const Eigen::Vector3d torque_L = axis_L.dot(moment_L) * axis_L;
    const Eigen::Vector3d turn_L =
        share * length *
        (boom.torsion_compliance * torque_L + boom.bending_compliance * (moment_L - torque_L) +
         bow_L - axis_L.dot(bow_L) * axis_L);
    if (turn_L.isZero(0)) continue;
    moved.translate(p_L)
        .rotate(Eigen::AngleAxisd(turn_L.norm(), turn_L.stableNormalized()))
        .translate(-p_L);
  }
  return moved;
}

Eigen::Isometry3d DeflectedCell::Offset(const CellState& state, double share, int link,
                                        std::size_t error) const {
  const auto& [shift_W, turn_W] = state.links[link].offsets.at(error);
  const PoseError& limits = cell_.links[link].flex.pose_errors[error];
  Eigen::Vector3d p_LQ = limits.p_LQ;
  if (limits.is_above_joint)
    p_LQ = X_WL_[link].inverse() * (X_WL_[cell_.links[link].parent] * p_LQ);
  const Eigen::Matrix3d R_LW = X_WL_[link].linear().transpose();
  Eigen::Isometry3d moved(Eigen::Translation3d(p_LQ + share * (R_LW * shift_W)));
  if (!turn_W.isZero(0))
    moved.rotate(Eigen::AngleAxisd(share * turn_W.norm(), R_LW * turn_W.stableNormalized()));
  return moved.translate(-p_LQ);
}

Eigen::Isometry3d DeflectedCell::PoseAt(const CellState& state, double share, int link,
                                        const Eigen::Vector3d& p_LP) const {
  Eigen::Isometry3d X_WL = ChainPoseAt(state, share, link, p_LP);
  std::set<std::string_view> tables;
  for (int above = link; above != 0; above = cell_.links[above].parent) {
    const std::vector<PoseError>& errors = cell_.links[above].flex.pose_errors;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      if (errors[i].kind != PoseError::Kind::kFromBase || !tables.insert(errors[i].table).second)
        continue;
      const Eigen::Isometry3d X_LA = X_WL_[link].inverse() * X_WL_[above];
      X_WL = X_WL * X_LA * Offset(state, share, above, i) * X_LA.inverse();
    }
  }
  return X_WL;
}

Eigen::Isometry3d DeflectedCell::ChainPoseAt(const CellState& state, double share, int link,
                                             const Eigen::Vector3d& p_LP) const {
  if (link == 0) return Eigen::Isometry3d::Identity();
  const Link& own = cell_.links[link];
  std::vector<Load> loads;
  if (own.flex.compliance > 0 || own.flex.boom) loads = LoadsOn(state, link);

  Eigen::Isometry3d X_WL = ChainPoseAt(state, share, own.parent, own.X_PJ.translation()) * own.X_PJ;
  if (own.motion != Motion::kFixed) {
    const bool turns = own.motion == Motion::kTurns;
    double give = state.links[link].play;
    for (const Load& load : loads) {
      give += own.flex.compliance *
              own.axis.dot(turns ? load.MomentAbout(Eigen::Vector3d::Zero()) : load.force_L);
    }
    const double value = own.multiplier * q_[own.joint] + own.offset;
    if (turns) {
      X_WL.rotate(Eigen::AngleAxisd(value + share * give, own.axis));
    } else {
      X_WL.translate((value + share * (give + value * state.links[own.parent].strain)) * own.axis);
    }
  }
  for (std::size_t i = 0; i < own.flex.pose_errors.size(); ++i) {
    if (own.flex.pose_errors[i].kind != PoseError::Kind::kFromBase)
      X_WL = X_WL * Offset(state, share, link, i);
  }
  if (own.flex.boom) X_WL = X_WL * Bend(state, share, link, loads, p_LP);
  return X_WL.translate(share * state.links[link].strain * p_LP);
}

}  // namespace nearmiss
