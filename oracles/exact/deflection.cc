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

DeflectionBound::DeflectionBound(const ExactCell& exact_cell)
    : exact_cell_(&exact_cell),
      loaded_below_(exact_cell.cell.links.size()),
      own_growth_(exact_cell.cell.bodies.size()),
      own_joint_(exact_cell.cell.bodies.size()),
      overhang_(exact_cell.cell.bodies.size()),
      errors_(exact_cell.cell.bodies.size()),
      change_(exact_cell.cell),
      give_(exact_cell.cell.links.size()),
      depths_(exact_cell.cell.links.size()),
      at_most_by_level_(exact_cell.cell.bodies.size()),
      give_changed_(exact_cell.cell.links.size()),
      X_LP_(exact_cell.cell.links.size()),
      levels_(exact_cell.cell.bodies.size()) {
  const Cell& cell = exact_cell.cell;
  for (int index = 1; index < std::ssize(cell.links); ++index) {
    const Link& link = cell.links[index];
    depths_[index] = depths_[link.parent] + 1;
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
    const Reach* reach = exact_cell.reaches[body].get();
    if (reach == nullptr) continue;
    flexing_bodies_.push_back(body);
    at_most_by_level_[body].resize(depths_[cell.bodies[body].link] + 1);
    own_joint_[body] = OwnJoint(body, *reach);
    const Flex& flex = cell.links[cell.bodies[body].link].flex;
    own_growth_[body] = flex.strain * reach->From(Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero());
    if (flex.boom) overhang_[body] = reach->FromSegment(flex.boom->p_LRoot, flex.boom->p_LEnd);
    for (const ActingError& acting : PoseErrorsOn(cell, cell.bodies[body].link)) {
      std::size_t level = 0;
      for (int link = cell.bodies[body].link; link != acting.link; link = cell.links[link].parent)
        ++level;
      errors_[body].push_back({acting, level});
    }
  }
}

std::pair<int, double> DeflectionBound::OwnJoint(int body, const Reach& reach) const {
  const Cell& cell = exact_cell_->cell;
  Eigen::Isometry3d X_BJ = Eigen::Isometry3d::Identity();
  int link = cell.bodies[body].link;
  for (const int root = RigidRoot(cell, link); link != root; link = cell.links[link].parent) {
    X_BJ = X_BJ * cell.links[link].X_PJ.inverse();
  }
  return {link, reach.From(X_BJ.translation(), X_BJ.linear() * cell.links[link].axis)};
}

double DeflectionBound::JointLoad(int link) const {
  const Cell& cell = exact_cell_->cell;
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
  const Cell& cell = exact_cell_->cell;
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

std::pair<Eigen::Vector3d, Eigen::Vector3d> DeflectionBound::PointAndAxis(const Link& link,
                                                                          Pivot pivot) {
  if (pivot == kJointAxis) return {Eigen::Vector3d::Zero(), link.axis};
  const Boom& boom = *link.flex.boom;
  if (pivot == kBoomAxis) return {boom.p_LRoot, (boom.p_LEnd - boom.p_LRoot).normalized()};
  return {pivot == kBoomRoot ? boom.p_LRoot : boom.p_LEnd, Eigen::Vector3d::Zero()};
}

template <class ReachFrom, class Note>
double DeflectionBound::Displacement(int body, int ancestor, ReachFrom reach, Note note) const {
  const Cell& cell = exact_cell_->cell;
  double sum = cell.bodies[body].fixed_deflection + own_growth_[body];
  std::size_t level = 0;
  for (int index = cell.bodies[body].link;; index = cell.links[index].parent, ++level) {
    const Link& link = cell.links[index];
    const Give& give = give_[index];
    if (link.flex.boom) {
      const double length = (link.flex.boom->p_LEnd - link.flex.boom->p_LRoot).norm();
      double from_root = length + overhang_[body];
      double from_end = overhang_[body];
      double from_axis = overhang_[body];
      if (level > 0) {
        from_root = reach(index, level, kBoomRoot);
        from_end = reach(index, level, kBoomEnd);
        from_axis = reach(index, level, kBoomAxis);
      }
      sum +=
          give.twist * from_axis +
          length * IntegrateProduct(give.root_curvature, give.end_curvature, from_root, from_end);
    }
    note(level, sum);
    if (index == ancestor) return sum;
    sum += give.growth;
    if (give.joint == 0) continue;
    if (link.motion == Motion::kSlides) {
      sum += give.joint;
    } else if (index == own_joint_[body].first) {
      sum += give.joint * own_joint_[body].second;
    } else {
      sum += give.joint * reach(index, level, kJointAxis);
    }
  }
}

bool DeflectionBound::UpdateGive(int index) {
  const auto has_moved = [&](int link) { return change_.HasMoved(link); };
  if (!is_first_ && !has_moved(index) && std::ranges::none_of(loaded_below_[index], has_moved)) {
    return false;
  }
  const Cell& cell = exact_cell_->cell;
  const Link& link = cell.links[index];
  Give& give = give_[index];
  give.joint = link.flex.play;
  if (link.flex.compliance > 0) give.joint += link.flex.compliance * JointLoad(index);
  const double travel =
      link.motion == Motion::kSlides ? link.multiplier * change_.q()[link.joint] + link.offset : 0;
  give.growth =
      cell.links[link.parent].flex.strain * (link.X_PJ.translation().norm() + std::abs(travel));
  if (link.flex.boom) BendBoom(index);
  return true;
}

void DeflectionBound::Update(std::span<const double> q, std::span<const Eigen::Isometry3d> X_WL) {
  if (flexing_bodies_.empty()) return;
  const Cell& cell = exact_cell_->cell;
  X_WL_ = X_WL;
  change_.Update(q);
  for (const int link : change_.movable_links()) {
    if (change_.Carrier(link) == link) X_LP_[link].reset();
  }
  for (const int link : flexing_links_) give_changed_[link] = static_cast<char>(UpdateGive(link));
  for (const int body : flexing_bodies_) {
    const int own_link = cell.bodies[body].link;
    // A parent comes before its children, so these are the links above the joint that changed.
    std::vector<Level>& levels = levels_[body];
    while (!levels.empty() && levels.back().link < change_.Carrier(own_link)) levels.pop_back();

    bool is_stale = is_first_ || change_.HasMoved(own_link);
    for (BodyError& error : errors_[body]) {
      if (error.level >= levels.size()) error.reach.reset();
      is_stale = is_stale || error.acting.error->joint != kNone;
    }
    for (int link = own_link; link != kNone && !is_stale; link = cell.links[link].parent) {
      is_stale = give_changed_[link] != 0;
    }
    if (!is_stale) continue;
    const BoxTree& tree = exact_cell_->solids[body]->tree;
    const Eigen::Vector3d p_WCenter = X_WL[own_link] * tree.p_BCenter;
    const auto reach_of_ball = [&](int link, std::size_t, Pivot pivot) {
      const auto [p_L, axis_L] = PointAndAxis(cell.links[link], pivot);
      const Eigen::Vector3d p_LCenter =
          X_WL[link].linear().transpose() * (p_WCenter - X_WL[link].translation());
      return DistanceFromAxis(p_LCenter - p_L, axis_L) + tree.radius;
    };
    double errors = 0;
    for (const BodyError& error : errors_[body]) {
      const PoseError& described = *error.acting.error;
      const auto [shift, turn] = described.In(q);
      const Eigen::Vector3d p_WQ = X_WL[error.acting.link] * described.p_LQ;
      errors += shift + turn * ((p_WCenter - p_WQ).norm() + tree.radius);
    }
    std::vector<double>& by_level = at_most_by_level_[body];
    Displacement(body, 0, reach_of_ball,
                 [&](std::size_t level, double sum) { by_level[level] = sum + errors; });
    at_most_[body] = by_level.back();
  }
  is_first_ = false;
}

double DeflectionBound::AtMostBelow(int body, int ancestor) const {
  const std::vector<double>& by_level = at_most_by_level_[body];
  return by_level.empty() ? at_most_[body] : by_level[by_level.size() - 1 - depths_[ancestor]];
}

DeflectionBound::Level& DeflectionBound::LevelOf(int body, std::size_t level) {
  const Cell& cell = exact_cell_->cell;
  std::vector<Level>& levels = levels_[body];
  if (levels.empty()) levels.push_back({cell.bodies[body].link, Eigen::Isometry3d::Identity()});
  while (levels.size() <= level) {
    const Link& link = cell.links[levels.back().link];
    std::optional<Eigen::Isometry3d>& X_LP = X_LP_[levels.back().link];
    if (!X_LP) X_LP = PlaceLink(link, change_.q(), Eigen::Isometry3d::Identity()).inverse();
    levels.push_back({link.parent, Compose(levels.back().X_BL, *X_LP)});
  }
  return levels[level];
}

double DeflectionBound::ExactShare(int body, BodyError& error) {
  const PoseError& described = *error.acting.error;
  const auto [shift, turn] = described.In(change_.q());
  if (turn == 0) return shift;
  if (!error.reach) {
    error.reach = exact_cell_->reaches[body]->From(LevelOf(body, error.level).X_BL * described.p_LQ,
                                                   Eigen::Vector3d::Zero());
  }
  return shift + turn * *error.reach;
}

double DeflectionBound::ExactDisplacement(int body, int ancestor) {
  const Reach* reach = exact_cell_->reaches[body].get();
  if (reach == nullptr) return at_most_[body];
  const auto exact_reach = [&](int link, std::size_t number, Pivot pivot) {
    Level& level = LevelOf(body, number);
    std::optional<double>& known = level.reaches[pivot];
    if (!known) {
      const auto [p_L, axis_L] = PointAndAxis(exact_cell_->cell.links[link], pivot);
      known = reach->From(level.X_BL * p_L, level.X_BL.linear() * axis_L);
    }
    return *known;
  };
  double sum = Displacement(body, ancestor, exact_reach, [](std::size_t, double) {});
  for (BodyError& error : errors_[body]) {
    if (ancestor <= error.acting.counts_from) sum += ExactShare(body, error);
  }
  return sum;
}

std::vector<std::pair<ActingError, double>> DeflectionBound::PoseErrorShares(const Pair& pair) {
  const Cell& cell = exact_cell_->cell;
  const int ancestor = CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
  std::vector<std::pair<ActingError, double>> shares;
  for (const int body : {pair.a, pair.b}) {
    for (BodyError& error : errors_[body]) {
      if (ancestor <= error.acting.counts_from)
        shares.emplace_back(error.acting, ExactShare(body, error));
    }
  }
  return shares;
}

double DeflectionBound::ForPair(const Pair& pair) {
  if (pair.deflection) return *pair.deflection;
  if (flexing_bodies_.empty()) return at_most_[pair.a] + at_most_[pair.b];
  const Cell& cell = exact_cell_->cell;
  const int ancestor = CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
  return ExactDisplacement(pair.a, ancestor) + ExactDisplacement(pair.b, ancestor);
}

}  // namespace nearmiss::exact
