#include "oracles/exact/deflection.h"

#include <algorithm>

namespace nearmiss::exact {
namespace {

double DistanceFromAxis(const Eigen::Vector3d& offset, const Eigen::Vector3d& axis) {
  return (offset - offset.dot(axis) * axis).norm();
}

/// The integral over [0, 1] of the product of two linear functions, given by their ends.
double IntegrateProduct(double f0, double f1, double g0, double g1) {
  return (f0 * g0 + f1 * g1) / 3 + (f0 * g1 + f1 * g0) / 6;
}

}  // namespace

DeflectionBound::DeflectionBound(const Scene& scene)
    : scene_(&scene),
      loaded_below_(scene.cell.links.size()),
      own_growth_(scene.cell.bodies.size()),
      own_joint_(scene.cell.bodies.size()),
      overhang_(scene.cell.bodies.size()),
      give_(scene.cell.links.size()),
      reaches_(scene.cell.bodies.size()) {
  const Cell& cell = scene.cell;
  for (int index = 1; index < std::ssize(cell.links); ++index) {
    const Link& link = cell.links[index];
    if (link.flex.play > 0 || link.flex.compliance > 0 || link.flex.boom ||
        cell.links[link.parent].flex.strain > 0) {
      flexing_links_.push_back(index);
    }
    if (!link.load && link.weight_W.isZero(0)) continue;
    for (int above = index; above != 0; above = cell.links[above].parent) {
      loaded_below_[above].push_back(index);
    }
  }
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    at_most_.push_back(cell.bodies[body].fixed_deflection);
    const Reach* reach = scene.reaches[body].get();
    if (reach == nullptr) continue;
    flexing_bodies_.push_back(body);
    own_joint_[body] = OwnJoint(body, *reach);
    const Flex& flex = cell.links[cell.bodies[body].link].flex;
    own_growth_[body] = flex.strain * reach->From(Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero());
    if (flex.boom) overhang_[body] = reach->FromSegment(flex.boom->p_LRoot, flex.boom->p_LEnd);
  }
}

std::pair<int, double> DeflectionBound::OwnJoint(int body, const Reach& reach) const {
  const Cell& cell = scene_->cell;
  Eigen::Isometry3d X_BJ = Eigen::Isometry3d::Identity();
  int link = cell.bodies[body].link;
  for (const int root = RigidRoot(cell, link); link != root; link = cell.links[link].parent) {
    X_BJ = X_BJ * cell.links[link].X_PJ.inverse();
  }
  return {link, reach.From(X_BJ.translation(), X_BJ.linear() * cell.links[link].axis)};
}

double DeflectionBound::JointLoad(int link) const {
  const Cell& cell = scene_->cell;
  const bool slides = cell.links[link].motion == Motion::kSlides;
  const Eigen::Vector3d axis_W = X_WL_[link].linear() * cell.links[link].axis;
  const Eigen::Vector3d p_WJ = X_WL_[link].translation();
  double from_tips = 0;
  double from_weight = 0;
  for (const int index : loaded_below_[link]) {
    const Link& loaded = cell.links[index];
    const Eigen::Vector3d lever = X_WL_[index] * loaded.p_LCom - p_WJ;
    from_weight += axis_W.dot(slides ? loaded.weight_W : lever.cross(loaded.weight_W));
    if (!loaded.load) continue;
    const TipLoad& load = *loaded.load;
    const double arm = DistanceFromAxis(X_WL_[index] * load.p_LQ - p_WJ, axis_W);
    from_tips += slides ? load.force : load.force * arm + load.moment;
  }
  return from_tips + std::abs(from_weight);
}

void DeflectionBound::BendBoom(int link) {
  const Cell& cell = scene_->cell;
  const Boom& boom = *cell.links[link].flex.boom;
  const Eigen::Vector3d p_WRoot = X_WL_[link] * boom.p_LRoot;
  const Eigen::Vector3d p_WEnd = X_WL_[link] * boom.p_LEnd;
  const Eigen::Vector3d axis_W = (p_WEnd - p_WRoot).normalized();
  double root_moment = 0;
  double end_moment = 0;
  double torque = 0;
  for (const int index : loaded_below_[link]) {
    const Link& loaded = cell.links[index];
    const Eigen::Vector3d p_WCom = X_WL_[index] * loaded.p_LCom;
    const Eigen::Vector3d about_root = (p_WCom - p_WRoot).cross(loaded.weight_W);
    root_moment += about_root.norm();
    torque += std::abs(about_root.dot(axis_W));
    if (index ==
        link) {  // The boom's own weight is spread along it: only its offset bends the end.
      const double length = (p_WEnd - p_WRoot).norm();
      const Eigen::Vector3d p_WStation =
          p_WRoot + std::clamp((p_WCom - p_WRoot).dot(axis_W), 0.0, length) * axis_W;
      const double offset_moment = loaded.weight_W.norm() * (p_WCom - p_WStation).norm();
      root_moment += 2 * offset_moment;
      end_moment += offset_moment;
    } else {
      end_moment += (p_WCom - p_WEnd).cross(loaded.weight_W).norm();
    }
    if (!loaded.load) continue;
    const TipLoad& load = *loaded.load;
    const Eigen::Vector3d p_WQ = X_WL_[index] * load.p_LQ;
    root_moment += load.force * (p_WQ - p_WRoot).norm() + load.moment;
    end_moment += load.force * (p_WQ - p_WEnd).norm() + load.moment;
    torque += load.force * DistanceFromAxis(p_WQ - p_WRoot, axis_W) + load.moment;
  }
  Give& give = give_[link];
  give.root_curvature = boom.bending_compliance * root_moment + boom.thermal_curvature;
  give.end_curvature = boom.bending_compliance * end_moment + boom.thermal_curvature;
  give.twist = boom.torsion_compliance * torque * (p_WEnd - p_WRoot).norm();
}

template <class ReachFrom>
double DeflectionBound::Displacement(int body, int ancestor, ReachFrom reach) const {
  const Cell& cell = scene_->cell;
  const int own_link = cell.bodies[body].link;
  const Eigen::Vector3d no_axis = Eigen::Vector3d::Zero();
  double sum = cell.bodies[body].fixed_deflection + own_growth_[body];
  std::size_t slot = 0;
  for (int index = own_link;; index = cell.links[index].parent) {
    const Link& link = cell.links[index];
    const Give& give = give_[index];
    if (link.flex.boom) {
      const Eigen::Vector3d p_WRoot = X_WL_[index] * link.flex.boom->p_LRoot;
      const Eigen::Vector3d p_WEnd = X_WL_[index] * link.flex.boom->p_LEnd;
      const double length = (p_WEnd - p_WRoot).norm();
      double from_root = length + overhang_[body];
      double from_end = overhang_[body];
      double from_axis = overhang_[body];
      if (index != own_link) {
        from_root = reach(p_WRoot, no_axis, slot++);
        from_end = reach(p_WEnd, no_axis, slot++);
        from_axis = reach(p_WRoot, (p_WEnd - p_WRoot) / length, slot++);
      }
      sum +=
          give.twist * from_axis +
          length * IntegrateProduct(give.root_curvature, give.end_curvature, from_root, from_end);
    }
    if (index == ancestor) return sum;
    sum += give.growth;
    if (give.joint == 0) continue;
    if (link.motion == Motion::kSlides) {
      sum += give.joint;
    } else if (index == own_joint_[body].first) {
      sum += give.joint * own_joint_[body].second;
    } else {
      sum += give.joint * reach(X_WL_[index].translation(), X_WL_[index].linear() * link.axis, slot++);
    }
  }
}

void DeflectionBound::Update(std::span<const double> q, std::span<const Eigen::Isometry3d> X_WL) {
  const Cell& cell = scene_->cell;
  X_WL_ = X_WL;
  for (const int index : flexing_links_) {
    const Link& link = cell.links[index];
    Give& give = give_[index];
    give.joint = link.flex.play;
    if (link.flex.compliance > 0) give.joint += link.flex.compliance * JointLoad(index);
    const double travel =
        link.motion == Motion::kSlides ? link.multiplier * q[link.joint] + link.offset : 0;
    give.growth =
        cell.links[link.parent].flex.strain * (link.X_PJ.translation().norm() + std::abs(travel));
    if (link.flex.boom) BendBoom(index);
  }
  for (const int body : flexing_bodies_) {
    reaches_[body].clear();
    const BoxTree& tree = scene_->solids[body]->tree;
    const Eigen::Vector3d p_WCenter = X_WL[cell.bodies[body].link] * tree.p_BCenter;
    at_most_[body] = Displacement(
        body, 0, [&](const Eigen::Vector3d& p_W, const Eigen::Vector3d& axis_W, std::size_t) {
          return DistanceFromAxis(p_WCenter - p_W, axis_W) + tree.radius;
        });
  }
}

double DeflectionBound::ExactDisplacement(int body, int ancestor) {
  const Reach* reach = scene_->reaches[body].get();
  if (reach == nullptr) return at_most_[body];
  const Eigen::Isometry3d X_BW = X_WL_[scene_->cell.bodies[body].link].inverse();
  std::vector<double>& known = reaches_[body];
  return Displacement(
      body, ancestor,
      [&](const Eigen::Vector3d& p_W, const Eigen::Vector3d& axis_W, std::size_t slot) {
        if (slot == known.size()) known.push_back(reach->From(X_BW * p_W, X_BW.linear() * axis_W));
        return known[slot];
      });
}

double DeflectionBound::ForPair(const Pair& pair) {
  if (pair.deflection) return *pair.deflection;
  const Cell& cell = scene_->cell;
  const int ancestor = CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
  return ExactDisplacement(pair.a, ancestor) + ExactDisplacement(pair.b, ancestor);
}

}  // namespace nearmiss::exact
