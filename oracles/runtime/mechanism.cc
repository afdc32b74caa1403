// SPDX-License-Identifier: MIT
#include "oracles/runtime/mechanism.h"

#include <algorithm>
#include <map>
#include <optional>

namespace nearmiss::runtime {
namespace {

using Mount = Mechanism::Mount;

/// Makes the frames, and returns where each link lies in one.
std::vector<Mount> MountLinks(const Cell& cell, Mechanism& mechanism) {
  std::vector<Mount> mounts(cell.links.size());
  mechanism.frames.emplace_back();
  for (std::size_t i = 1; i < cell.links.size(); ++i) {
    const Link& link = cell.links[i];
    const Mount joint{mounts[link.parent].frame, mounts[link.parent].X_FB * link.X_PJ};
    mounts[i] = joint;
    if (link.motion == Motion::kFixed) continue;
    Eigen::Isometry3d X_LF = Eigen::Isometry3d::Identity();
    const Eigen::Vector3d x = link.axis.unitOrthogonal();
    X_LF.linear() << x, link.axis.cross(x), link.axis;
    mounts[i] = {static_cast<int>(mechanism.frames.size()), X_LF.inverse()};
    mechanism.frames.push_back({joint.frame, joint.X_FB * X_LF, link.motion == Motion::kSlides,
                                link.joint, link.multiplier, link.offset});
  }
  return mounts;
}

double DistanceFromBeam(const Eigen::Vector3d& p_L, const Boom& boom) {
  const Eigen::Vector3d beam = boom.p_LEnd - boom.p_LRoot;
  const double share = std::clamp((p_L - boom.p_LRoot).dot(beam) / beam.squaredNorm(), 0.0, 1.0);
  return (p_L - boom.p_LRoot - share * beam).norm();
}

/// Plans the allowance: the terms of the oracle's δ, with each body's reach taken from a capsule
/// around its truth, which can only make them larger.
class AllowancePlanner {
 public:
  AllowancePlanner(const Cell& cell, const std::vector<Mount>& mounts, Mechanism& mechanism)
      : cell_(cell), mounts_(mounts), mechanism_(mechanism) {}

  void Run() {
    for (int link = 1; link < std::ssize(cell_.links); ++link) {
      AddJoint(link);
      AddBoom(link);
    }
    std::vector<std::map<int, Share>> shares;
    shares.reserve(cell_.bodies.size());
    for (const Body& body : cell_.bodies) shares.push_back(AddBody(body));
    for (std::size_t i = 0; i < cell_.pairs.size(); ++i) {
      const Pair& pair = cell_.pairs[i];
      const int top = CommonAncestor(cell_, cell_.bodies[pair.a].link, cell_.bodies[pair.b].link);
      const Share& a = shares[pair.a].at(top);
      const Share& b = shares[pair.b].at(top);
      mechanism_.allowances[i] = pair.deflection
                                     ? Mechanism::Allowance{*pair.deflection}
                                     : Mechanism::Allowance{a.constant + b.constant, a.row, b.row};
    }
  }

 private:
  /// A body's travel in the frame of one link above it.
  struct Share {
    double constant = 0;
    int row = 0;
  };

  [[nodiscard]] std::vector<Mechanism::Load> LoadsOn(int top) const {
    std::vector<Mechanism::Load> loads;
    for (int index = top; index < std::ssize(cell_.links); ++index) {
      if (CommonAncestor(cell_, index, top) != top) continue;
      const Link& link = cell_.links[index];
      const auto& [frame, X_FL] = mounts_[index];
      if (link.load) {
        loads.push_back({frame, X_FL * link.load->p_LQ, link.load->force, link.load->moment,
                         Eigen::Vector3d::Zero(), false});
      }
      if (!link.weight_W.isZero(0)) {
        loads.push_back({frame, X_FL * link.p_LCom, 0, 0, link.weight_W, index == top});
      }
    }
    return loads;
  }

  void AddJoint(int index) {
    const Link& link = cell_.links[index];
    const double strain = link.motion == Motion::kSlides ? cell_.links[link.parent].flex.strain : 0;
    if (link.flex.play == 0 && link.flex.compliance == 0 && strain == 0) return;
    joint_of_[index] = static_cast<int>(mechanism_.joint_gives.size());
    mechanism_.joint_gives.push_back(
        {mounts_[index].frame, link.flex.play, link.flex.compliance, strain,
         link.flex.compliance > 0 ? LoadsOn(index) : std::vector<Mechanism::Load>(),
         mechanism_.rows++});
  }

  void AddBoom(int index) {
    const Link& link = cell_.links[index];
    if (!link.flex.boom) return;
    const Boom& boom = *link.flex.boom;
    const auto& [frame, X_FL] = mounts_[index];
    const double offset_moment = link.weight_W.norm() * DistanceFromBeam(link.p_LCom, boom);
    boom_of_[index] = static_cast<int>(mechanism_.boom_gives.size());
    mechanism_.boom_gives.push_back({frame, X_FL * boom.p_LRoot, X_FL * boom.p_LEnd, boom,
                                     2 * offset_moment, offset_moment, LoadsOn(index),
                                     mechanism_.rows});
    mechanism_.rows += 3;
  }

  /// Returns its place among the pose gives.
  int AddPoseError(const ActingError& acting) {
    const auto [known, is_new] = pose_give_of_.emplace(acting.error, mechanism_.pose_gives.size());
    if (is_new) {
      const auto& [frame, X_FL] = mounts_[acting.link];
      mechanism_.pose_gives.push_back(
          {frame, X_FL * acting.error->p_LQ, *acting.error, mechanism_.rows});
      mechanism_.rows += 2;
    }
    return known->second;
  }

  /// What a pose error adds to a body's share, if that is the same in every configuration.
  [[nodiscard]] std::optional<double> ConstantShare(const ActingError& acting, const Mount& body,
                                                    std::span<const Shape> shapes) const {
    const auto [shift, turn] = acting.error->Most();
    const auto& [frame, X_FL] = mounts_[acting.link];
    if (acting.error->joint != kNone) return std::nullopt;
    if (turn == 0) return shift;
    if (frame != body.frame) return std::nullopt;
    const Eigen::Vector3d p_FQ = X_FL * acting.error->p_LQ;
    double reach = 0;
    for (const auto& [p_F, radius] : SnugCoveringBalls(shapes, body.X_FB))
      reach = std::max(reach, (p_F - p_FQ).norm() + radius);
    return shift + turn * reach;
  }

  /// Returns the body's share for each link at or above it.
  std::map<int, Share> AddBody(const Body& body) {
    using Kind = Mechanism::Step::Kind;
    const Flex& own = cell_.links[body.link].flex;
    const auto& [frame, X_FB] = mounts_[body.link];
    // A controller may know only the model; a campaign knows the truth, which δ is about.
    const std::vector<Shape>& shapes = body.truth.empty() ? body.model : body.truth;
    Mechanism::FlexingBody flexing{frame, {}, 0, {}};
    double extent = 0;
    for (const auto& [p_B, radius] : CoveringBalls(shapes, Eigen::Isometry3d::Identity())) {
      extent = std::max(extent, p_B.norm() + radius);
      if (!own.boom) continue;
      flexing.overhang = std::max(flexing.overhang, DistanceFromBeam(p_B, *own.boom) + radius);
    }

    Share share{body.fixed_deflection + own.strain * extent};
    const auto add_step = [&](Kind kind, const std::map<int, int>& sources, int link) {
      if (!sources.contains(link) || shapes.empty()) return;
      share.row = mechanism_.rows++;
      flexing.steps.push_back({kind, sources.at(link), share.row});
    };
    const std::vector<ActingError> errors = PoseErrorsOn(cell_, body.link);
    std::map<int, Share> shares;
    for (int index = body.link;; index = cell_.links[index].parent) {
      for (const ActingError& acting : errors) {
        if (acting.counts_from != index) continue;
        if (const auto constant = ConstantShare(acting, mounts_[body.link], shapes)) {
          share.constant += *constant;
        } else {
          add_step(Kind::kPoseError, {{index, AddPoseError(acting)}}, index);
        }
      }
      add_step(index == body.link ? Kind::kOwnBoom : Kind::kBoom, boom_of_, index);
      shares[index] = share;
      if (index == 0) break;
      const Link& link = cell_.links[index];
      share.constant += cell_.links[link.parent].flex.strain * link.X_PJ.translation().norm();
      add_step(Kind::kJoint, joint_of_, index);
    }
    if (!flexing.steps.empty()) {
      flexing.truth_F = EnclosingCapsule(CoveringBalls(shapes, X_FB));
      mechanism_.flexing_bodies.push_back(std::move(flexing));
    }
    return shares;
  }

  const Cell& cell_;
  const std::vector<Mount>& mounts_;
  Mechanism& mechanism_;
  std::map<int, int> joint_of_;
  std::map<int, int> boom_of_;
  std::map<const PoseError*, int> pose_give_of_;
};

}  // namespace

Mechanism::Mechanism(const Cell& cell, bool envelope)
    : joint_count(cell.joints.size()), allowances(cell.pairs.size()) {
  const std::vector<Mount> links = MountLinks(cell, *this);
  for (const Body& body : cell.bodies) mounts.push_back(links[body.link]);
  if (envelope) AllowancePlanner(cell, links, *this).Run();
}

}  // namespace nearmiss::runtime
