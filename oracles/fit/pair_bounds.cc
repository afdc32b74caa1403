#include "oracles/fit/pair_bounds.h"

#include <algorithm>
#include <numbers>
#include <set>

#include "base/parallel.h"
#include "oracles/api/envelope.h"

namespace nearmiss::fit {
namespace {

// Of the cell's size. Placing a body costs under 2,048 roundings of it, or 3e-13.
constexpr double kPlacementSlack = 1e-10;

/// The least and the greatest value of a moving link's joint.
std::pair<double, double> RangeOf(const Cell& cell, const Link& link) {
  const Joint& joint = cell.joints[link.joint];
  return std::minmax(
      {link.multiplier * joint.lower + link.offset, link.multiplier * joint.upper + link.offset});
}

/// How far a turn of up to this angle moves a point, for each unit of its distance from the axis.
double Chord(double angle) { return 2 * std::sin(std::min(angle, std::numbers::pi) / 2); }

}  // namespace

JointBox WholeRange(const Cell& cell) {
  JointBox box;
  for (const Joint& joint : cell.joints) {
    box.lower.push_back(joint.lower);
    box.upper.push_back(joint.upper);
  }
  return box;
}

Reaches FindReaches(const exact::ExactCell& exact_cell) {
  Reaches reaches = exact_cell.reaches;
  const auto first_equal = [&](std::size_t body) -> std::size_t {
    return std::ranges::find(exact_cell.solids, exact_cell.solids[body]) -
           exact_cell.solids.begin();
  };
  ParallelFor(reaches.size(), [&](std::size_t body) {
    if (reaches[body] || !exact_cell.solids[body] || first_equal(body) != body) return;
    reaches[body] = std::make_shared<exact::Reach>(*exact_cell.solids[body]);
  });
  for (std::size_t body = 0; body < reaches.size(); ++body)
    reaches[body] = reaches[first_equal(body)];
  return reaches;
}

double PairBounds::Ball::ReachFrom(const Eigen::Vector3d& p, const Eigen::Vector3d& axis) const {
  const Eigen::Vector3d offset = center - p;
  return (offset - offset.dot(axis) * axis).norm() + radius;
}

PairBounds::PairBounds(const exact::ExactCell& exact_cell, const Reaches& reaches, int pair)
    : cell_(exact_cell.cell),
      pair_(cell_.pairs[pair]),
      bodies_{&cell_.bodies[pair_.a], &cell_.bodies[pair_.b]},
      reaches_{reaches[pair_.a].get(), reaches[pair_.b].get()} {
  const int ancestor = CommonAncestor(cell_, bodies_[0]->link, bodies_[1]->link);
  std::set<int> joints;
  for (const int side : {0, 1}) {
    const exact::BoxTree& tree = exact_cell.solids[side == 0 ? pair_.a : pair_.b]->tree;
    Ball ball{tree.p_BCenter, tree.radius};
    const std::vector<ActingError> errors = PoseErrorsOn(cell_, bodies_[side]->link);
    for (int link = bodies_[side]->link; link != kNone; link = cell_.links[link].parent) {
      for (const ActingError& acting : errors) {
        if (acting.link != link || ancestor > acting.counts_from) continue;
        PoseError::Size size = acting.error->Most();
        if (const int j = acting.error->joint; j != kNone)
          size = acting.error->Most(cell_.joints[j].lower, cell_.joints[j].upper);
        errors_[side].push_back({acting, ball, size});
      }
      // Parents come before their children, so these are the links up to the ancestor.
      if (link >= ancestor) steps_[side].push_back(MakeStep(link, ball));
      if (link > ancestor && cell_.links[link].motion != Motion::kFixed) {
        joints.insert(cell_.links[link].joint);
      }
      ball = InParent(ball, link);
      slack_ = std::max(slack_, kPlacementSlack * (ball.center.norm() + ball.radius));
    }
  }
  joints_.assign(joints.begin(), joints.end());
}

/// A ball, in the link's parent, that holds the given one wherever the link's joint takes it.
PairBounds::Ball PairBounds::InParent(Ball ball, int index) const {
  const Link& link = cell_.links[index];
  if (link.motion == Motion::kTurns) {
    ball = {ball.center.dot(link.axis) * link.axis,
            ball.ReachFrom(Eigen::Vector3d::Zero(), link.axis)};
  } else if (link.motion == Motion::kSlides) {
    const auto [low, high] = RangeOf(cell_, link);
    ball = {ball.center + (low + high) / 2 * link.axis, ball.radius + (high - low) / 2};
  }
  return {link.X_PJ * ball.center, ball.radius};
}

PairBounds::Ball PairBounds::Sweep(const Eigen::Vector3d& p, int link, int top) const {
  Ball ball{p};
  for (; link != top; link = cell_.links[link].parent) ball = InParent(ball, link);
  return ball;
}

PairBounds::Step PairBounds::MakeStep(int index, const Ball& body_L) const {
  const Link& link = cell_.links[index];
  const Flex& flex = link.flex;
  Step step{index, body_L, flex.play};
  if (index == 0) return step;
  double extension = 0;
  if (link.motion == Motion::kSlides) {
    const auto [low, high] = RangeOf(cell_, link);
    extension = std::max(-low, high);
  }
  step.growth = cell_.links[link.parent].flex.strain * (link.X_PJ.translation().norm() + extension);
  if (flex.compliance == 0 && !flex.boom) return step;

  const Eigen::Vector3d none = Eigen::Vector3d::Zero();
  const Boom boom = flex.boom.value_or(Boom());
  const Eigen::Vector3d beam = boom.p_LEnd - boom.p_LRoot;
  step.root_curvature = step.end_curvature = boom.thermal_curvature;
  const auto bear = [&](const Ball& at, double force, double moment, bool is_own_weight) {
    const auto about = [&](const Eigen::Vector3d& p, const Eigen::Vector3d& axis) {
      return force * at.ReachFrom(p, axis) + moment;
    };
    step.joint_give +=
        flex.compliance * (link.motion == Motion::kSlides ? force : about(none, link.axis));
    if (!flex.boom) return;
    const double station = (at.center - boom.p_LRoot).dot(beam) / beam.squaredNorm();
    const double off_beam =
        is_own_weight ? about(boom.p_LRoot + std::clamp(station, 0.0, 1.0) * beam, none) : 0;
    step.root_curvature += boom.bending_compliance * (about(boom.p_LRoot, none) + 2 * off_beam);
    step.end_curvature +=
        boom.bending_compliance * (is_own_weight ? off_beam : about(boom.p_LEnd, none));
    step.twist += boom.torsion_compliance * about(boom.p_LRoot, beam.normalized()) * beam.norm();
  };
  for (int below = index; below < std::ssize(cell_.links); ++below) {
    if (CommonAncestor(cell_, below, index) != index) continue;
    const Link& loaded = cell_.links[below];
    bear(Sweep(loaded.p_LCom, below, index), loaded.weight_W.norm(), 0, below == index);
    if (const std::optional<TipLoad>& load = loaded.load) {
      bear(Sweep(load->p_LQ, below, index), load->force, load->moment, false);
    }
  }
  return step;
}

double PairBounds::ReachOf(int side, int link, const Eigen::Vector3d& p_L,
                           const Eigen::Vector3d& axis_L) const {
  const Eigen::Isometry3d X_BL = X_WL_[bodies_[side]->link].inverse() * X_WL_[link];
  return reaches_[side]->From(X_BL * p_L, X_BL.linear() * axis_L);
}

void PairBounds::Take(const JointBox& box) {
  center_.resize(box.lower.size());
  for (std::size_t j = 0; j < center_.size(); ++j) center_[j] = (box.lower[j] + box.upper[j]) / 2;
  exact::PlaceLinks(cell_, center_, X_WL_);

  for (std::vector<BoxedError>& errors : errors_) {
    for (BoxedError& error : errors) {
      const int j = error.acting.error->joint;
      if (std::ranges::binary_search(joints_, j))
        error.size = error.acting.error->Most(box.lower[j], box.upper[j]);
    }
  }

  chain_.clear();
  for (const int side : {0, 1}) {
    const auto end_of_a = std::ssize(chain_);
    for (std::size_t i = 0; i + 1 < steps_[side].size(); ++i) {
      Step& step = steps_[side][i];
      const Link& link = cell_.links[step.link];
      if (link.motion == Motion::kFixed) continue;
      const int j = link.joint;
      const double half = std::abs(link.multiplier) *
                          std::max(center_[j] - box.lower[j], box.upper[j] - center_[j]);
      std::array<double, 2> moves = {half, half};
      for (int moved = 0; moved < 2 && link.motion == Motion::kTurns; ++moved) {
        moves[moved] = Chord(half) * ReachOf(moved, step.link, Eigen::Vector3d::Zero(), link.axis);
      }
      step.travel = moves[side];
      chain_.insert(side == 0 ? chain_.end() : chain_.begin() + end_of_a, {step.link, half, moves});
    }
  }
  // Any link of the chain may be held still: the joints before it move A, and the others B.
  travel_ = kInfinity;
  for (int still = 0; still <= std::ssize(chain_); ++still) {
    double sum = 0;
    std::pair widest(-1.0, kNone);
    for (int i = 0; i < std::ssize(chain_); ++i) {
      const double move = chain_[i].moves[i < still ? 0 : 1];
      sum += move;
      widest = std::max(widest, {move, cell_.links[chain_[i].link].joint});
    }
    if (sum < travel_)
      std::tie(travel_, widest_joint_, still_) = std::tuple(sum, widest.second, still);
  }
  travel_ += 2 * slack_;
}

double PairBounds::TravelOf(const Eigen::Vector3d& p_W) const {
  double sum = 2 * slack_;
  for (const MovingLink& moving : chain_) {
    const Link& link = cell_.links[moving.link];
    const double radius = (X_WL_[moving.link].inverse() * p_W).cross(link.axis).norm();
    sum += link.motion == Motion::kSlides ? moving.half : Chord(moving.half) * radius;
  }
  return sum;
}

double PairBounds::Displacement(int side) const {
  const Eigen::Vector3d none = Eigen::Vector3d::Zero();
  const Body& body = *bodies_[side];
  double sum = body.fixed_deflection;
  if (const double strain = cell_.links[body.link].flex.strain; strain > 0) {
    sum += strain * reaches_[side]->From(none, none);
  }
  double moved = 0;  // How far the body can be, in the step's link, from where it is at the centre.
  for (const Step& step : steps_[side]) {
    const Link& link = cell_.links[step.link];
    const auto reach = [&](const Eigen::Vector3d& p_L, const Eigen::Vector3d& axis_L) {
      return std::min(step.body_L.ReachFrom(p_L, axis_L),
                      ReachOf(side, step.link, p_L, axis_L) + moved);
    };
    if (const std::optional<Boom>& boom = link.flex.boom) {
      const Eigen::Vector3d beam = boom->p_LEnd - boom->p_LRoot;
      const bool is_own = step.link == body.link;
      const double overhang = is_own ? reaches_[side]->FromSegment(boom->p_LRoot, boom->p_LEnd) : 0;
      const double from_root = is_own ? beam.norm() + overhang : reach(boom->p_LRoot, none);
      const double from_end = is_own ? overhang : reach(boom->p_LEnd, none);
      sum += step.twist * (is_own ? overhang : reach(boom->p_LRoot, beam.normalized())) +
             beam.norm() / 6 *
                 (step.root_curvature * (2 * from_root + from_end) +
                  step.end_curvature * (from_root + 2 * from_end));
    }
    if (&step == &steps_[side].back()) break;
    sum += step.growth;
    if (step.joint_give > 0) {
      sum += step.joint_give * (link.motion == Motion::kSlides ? 1 : reach(none, link.axis));
    }
    moved += step.travel;
  }
  for (const BoxedError& error : errors_[side]) sum += PoseErrorShare(side, error);
  return sum;
}

double PairBounds::PoseErrorShare(int side, const BoxedError& error) const {
  const Eigen::Vector3d none = Eigen::Vector3d::Zero();
  const Eigen::Vector3d& p_LQ = error.acting.error->p_LQ;
  double reach = error.body_L.ReachFrom(p_LQ, none);
  // Above the ancestor, joints that the box does not hold move the body against the point.
  if (error.acting.link >= steps_[side].back().link) {
    double moved = 0;
    for (const Step& step : steps_[side]) moved += step.link > error.acting.link ? step.travel : 0;
    reach = std::min(reach, ReachOf(side, error.acting.link, p_LQ, none) + moved);
  }
  return error.size.shift + error.size.turn * reach;
}

double PairBounds::Deflection() const {
  if (pair_.deflection) return *pair_.deflection;
  const double sum = Displacement(0) + Displacement(1);
  return sum > 0 ? sum * (1 + kPlacementSlack) + slack_ : 0;
}

}  // namespace nearmiss::fit
