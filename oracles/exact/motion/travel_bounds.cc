#include "oracles/exact/motion/travel_bounds.h"

#include <algorithm>
#include <map>

#include "oracles/api/envelope.h"

namespace nearmiss::exact {
namespace {

/// A quantity that is never negative: its largest value, and its largest slope along each joint.
struct Varying {
  double most = 0;
  Eigen::VectorXd slope;
};

Varying operator+(const Varying& a, const Varying& b) {
  return {a.most + b.most, a.slope + b.slope};
}
Varying operator+(const Varying& a, double b) { return {a.most + b, a.slope}; }
Varying operator*(double a, const Varying& b) { return {a * b.most, a * b.slope}; }
Varying operator*(const Varying& a, const Varying& b) {
  return {a.most * b.most, a.most * b.slope + b.most * a.slope};
}

/// A ball in a link's frame that holds some points whatever the joints below do, and how fast
/// those joints can move them.
struct Swept {
  Eigen::Vector3d center;
  double radius = 0;
  Eigen::VectorXd slope;

  /// The points' reach from `p_L`, or from any line through it.
  [[nodiscard]] Varying From(const Eigen::Vector3d& p_L) const {
    return {(center - p_L).norm() + radius, slope};
  }
};

using SweptByLink = std::map<int, Swept>;

class BoundsBuilder {
 public:
  BoundsBuilder(const ExactCell& exact_cell, const std::vector<Joint>& ranges)
      : exact_cell_(exact_cell),
        cell_(exact_cell.cell),
        ranges_(ranges),
        gives_(cell_.links.size()) {
    for (int link = 1; link < std::ssize(cell_.links); ++link) {
      const Link& loaded = cell_.links[link];
      if (loaded.load) {
        loads_.push_back(
            {SweepPoint(link, loaded.load->p_LQ), loaded.load->force, loaded.load->moment, 0});
      }
      if (!loaded.weight_W.isZero(0)) {
        loads_.push_back({SweepPoint(link, loaded.p_LCom), 0, 0, loaded.weight_W.norm()});
      }
    }
    for (int link = 0; link < std::ssize(cell_.links); ++link) gives_[link] = GiveOf(link);
  }

  /// For each link at or above the body: the slopes of its travel, and of its share of δ, there.
  [[nodiscard]] std::map<int, std::array<Eigen::VectorXd, 2>> Shares(int body) const {
    const int own = cell_.bodies[body].link;
    double thickness = 0;
    const SweptByLink swept = SweepBody(body, thickness);
    std::map<int, std::array<Eigen::VectorXd, 2>> shares;
    const std::vector<ActingError> errors = PoseErrorsOn(cell_, own);
    Varying sum = Constant(0);
    for (int index = own; index != kNone; index = cell_.links[index].parent) {
      const Link& link = cell_.links[index];
      const Swept& here = swept.at(index);
      const Give& give = gives_[index];
      if (const std::optional<Boom>& boom = link.flex.boom) {
        const double length = (boom->p_LEnd - boom->p_LRoot).norm();
        // It is at least each reach that δ uses, those of the boom's own body included.
        const Varying reach = here.From(boom->p_LRoot) + (length + thickness);
        sum = sum + give.boom * reach;
      }
      for (const auto& [error, owner, of_link, counts_from] : errors) {
        if (counts_from != index) continue;
        const Varying reach = swept.at(of_link).From(error->p_LQ) + thickness;
        sum = sum + SizeOf(*error, &PoseError::Size::shift) +
              SizeOf(*error, &PoseError::Size::turn) * reach;
      }
      shares[index] = {here.slope, sum.slope};
      sum = sum + give.shift + give.turn * (here.From(Eigen::Vector3d::Zero()) + thickness);
    }
    return shares;
  }

 private:
  struct Load {
    SweptByLink swept;
    double force;
    double moment;
    double weight;
  };

  /// What a link's joint can shift and turn by, and its boom's bend and twist in all.
  struct Give {
    Varying shift;
    Varying turn;
    Varying boom;
  };

  [[nodiscard]] Varying Constant(double value) const {
    return {value, Eigen::VectorXd::Zero(std::ssize(ranges_))};
  }

  /// At any value of its joint, since a motion may leave the range of one that turns.
  [[nodiscard]] Varying SizeOf(const PoseError& error, double PoseError::Size::*part) const {
    Varying size = Constant(error.Most().*part);
    for (std::size_t i = 1; i < error.rows.size(); ++i) {
      const PoseError::Row& from = error.rows[i - 1];
      const PoseError::Row& to = error.rows[i];
      const double slope = std::abs(to.size.*part - from.size.*part) / (to.value - from.value);
      size.slope[error.joint] = std::max(size.slope[error.joint], slope);
    }
    return size;
  }

  [[nodiscard]] std::pair<double, double> SlideRange(const Link& link) const {
    const Joint& range = ranges_[link.joint];
    return {link.multiplier * (range.lower + range.upper) / 2 + link.offset,
            std::abs(link.multiplier) * (range.upper - range.lower) / 2};
  }

  /// Carries a ball from `link` up to the world. `first_reach` bounds the reach from the first
  /// axis.
  [[nodiscard]] SweptByLink SweepUp(int index, Swept swept, double first_reach) const {
    SweptByLink all;
    for (; index != kNone; index = cell_.links[index].parent) {
      all[index] = swept;
      const Link& link = cell_.links[index];
      if (link.motion == Motion::kTurns) {
        const Eigen::Vector3d foot = swept.center.dot(link.axis) * link.axis;
        swept.radius += (swept.center - foot).norm();
        swept.center = foot;
        swept.slope[link.joint] += std::abs(link.multiplier) * std::min(swept.radius, first_reach);
      } else if (link.motion == Motion::kSlides) {
        const auto [middle, half] = SlideRange(link);
        swept.center += middle * link.axis;
        swept.radius += half;
        swept.slope[link.joint] += std::abs(link.multiplier);
      }
      if (link.motion != Motion::kFixed) first_reach = kInfinity;
      swept.center = link.X_PJ * swept.center;
    }
    return all;
  }

  [[nodiscard]] SweptByLink SweepPoint(int link, const Eigen::Vector3d& p_L) const {
    return SweepUp(link, {p_L, 0, Constant(0).slope}, kInfinity);
  }

  /// Of the elements' cores, since a ball moves only as its centre does.
  [[nodiscard]] SweptByLink SweepBody(int body, double& thickness) const {
    const BoxTree& tree = exact_cell_.solids[body]->tree;
    const int own = cell_.bodies[body].link;
    const int root = RigidRoot(cell_, own);
    if (root == 0) return SweepUp(own, {tree.p_BCenter, tree.radius, Constant(0).slope}, kInfinity);
    Eigen::Isometry3d X_RB = Eigen::Isometry3d::Identity();
    for (int link = own; link != root; link = cell_.links[link].parent) {
      X_RB = cell_.links[link].X_PJ * X_RB;
    }
    const Eigen::Vector3d p_BAxis = X_RB.inverse().translation();
    const Eigen::Vector3d axis_B = X_RB.linear().transpose() * cell_.links[root].axis;
    double radius_sq = 0;
    double reach_sq = 0;
    for (const Element& element : tree.elements) {
      thickness = std::max(thickness, element.radius);
      for (const Eigen::Vector3d& p : element.core) {
        radius_sq = std::max(radius_sq, (p - tree.p_BCenter).squaredNorm());
        reach_sq = std::max(reach_sq, (p - p_BAxis).cross(axis_B).squaredNorm());
      }
    }
    return SweepUp(own, {tree.p_BCenter, std::sqrt(radius_sq), Constant(0).slope},
                   std::sqrt(reach_sq));
  }

  /// A unit vector's component along a direction that is fixed in the link, as gravity's is.
  [[nodiscard]] Varying Tilt(int index) const {
    Varying tilt = Constant(1);
    for (; index != kNone; index = cell_.links[index].parent) {
      const Link& link = cell_.links[index];
      if (link.motion == Motion::kTurns) tilt.slope[link.joint] += std::abs(link.multiplier);
    }
    return tilt;
  }

  /// Bounds every moment, about `p_L` or an axis through it, of the loads at and below the link.
  [[nodiscard]] Varying Moment(int link, const Eigen::Vector3d& p_L) const {
    Varying sum = Constant(0);
    for (const Load& load : loads_) {
      if (!load.swept.contains(link)) continue;
      const Varying lever = load.swept.at(link).From(p_L);
      sum = sum + load.force * lever + load.moment + load.weight * (lever * Tilt(link));
    }
    return sum;
  }

  [[nodiscard]] Give GiveOf(int index) const {
    const Link& link = cell_.links[index];
    Give give{Constant(0), Constant(0), Constant(0)};
    if (link.motion == Motion::kSlides) {
      give.shift.slope[link.joint] =
          cell_.links[link.parent].flex.strain * std::abs(link.multiplier);
      for (const Load& load : loads_) {
        if (load.swept.contains(index)) {
          give.shift = give.shift + link.flex.compliance * load.weight * Tilt(index);
        }
      }
    } else if (link.flex.play > 0 || link.flex.compliance > 0) {
      give.turn = link.flex.compliance * Moment(index, Eigen::Vector3d::Zero()) + link.flex.play;
    }
    if (const std::optional<Boom>& boom = link.flex.boom) {
      const Varying at_root = Moment(index, boom->p_LRoot);
      const double own_offset = link.weight_W.norm() * (link.p_LCom - boom->p_LRoot).norm();
      const Varying curvature =
          boom->bending_compliance *
              (0.5 * (at_root + Moment(index, boom->p_LEnd) + 3 * own_offset)) +
          boom->thermal_curvature;
      give.boom =
          (boom->p_LEnd - boom->p_LRoot).norm() * (curvature + boom->torsion_compliance * at_root);
    }
    return give;
  }

  const ExactCell& exact_cell_;
  const Cell& cell_;
  const std::vector<Joint>& ranges_;
  std::vector<Load> loads_;
  std::vector<Give> gives_;
};

}  // namespace

TravelBounds::TravelBounds(const ExactCell& exact_cell, std::vector<Joint> joint_ranges)
    : ranges(std::move(joint_ranges)),
      distance(ranges.size(), exact_cell.cell.pairs.size()),
      deflection(Eigen::MatrixXd::Zero(distance.rows(), distance.cols())) {
  const Cell& cell = exact_cell.cell;
  const BoundsBuilder builder(exact_cell, ranges);
  std::vector<std::map<int, std::array<Eigen::VectorXd, 2>>> shares(cell.bodies.size());
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (exact_cell.solids[body]) shares[body] = builder.Shares(body);
  }
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    const int top = CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
    const auto& a = shares[pair.a].at(top);
    const auto& b = shares[pair.b].at(top);
    distance.col(index) = a[0] + b[0];
    if (!pair.deflection) deflection.col(index) = a[1] + b[1];
  }
}

}  // namespace nearmiss::exact
