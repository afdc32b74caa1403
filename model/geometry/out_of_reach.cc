#include "model/geometry/out_of_reach.h"

#include <algorithm>

namespace nearmiss {
namespace {

// Metres. Far above the rounding of a chain of poses.
constexpr double kSweepRounding = 1e-6;

/// A ball, in an ancestor's frame F, that holds a body wherever the joints between put it.
struct SweptBall {
  Eigen::Vector3d center_F;
  double radius = 0;
  std::optional<Eigen::Isometry3d> X_FB;  ///< If there is no such joint.
};

SweptBall SweepUpTo(const Cell& cell, int link, int ancestor, const Eigen::AlignedBox3d& extent_B) {
  SweptBall ball{extent_B.center(), extent_B.diagonal().norm() / 2, Eigen::Isometry3d::Identity()};
  for (; link != ancestor; link = cell.links[link].parent) {
    const Link& moved = cell.links[link];
    if (moved.motion == Motion::kTurns) {
      const Eigen::Vector3d on_axis = ball.center_F.dot(moved.axis) * moved.axis;
      ball = {on_axis, ball.radius + (ball.center_F - on_axis).norm(), std::nullopt};
    } else if (moved.motion == Motion::kSlides) {
      const Joint& joint = cell.joints[moved.joint];
      const double middle = moved.multiplier * (joint.lower + joint.upper) / 2 + moved.offset;
      ball = {ball.center_F + middle * moved.axis,
              ball.radius + std::abs(moved.multiplier) * (joint.upper - joint.lower) / 2,
              std::nullopt};
    }
    ball.center_F = moved.X_PJ * ball.center_F;
    if (ball.X_FB) ball.X_FB = moved.X_PJ * *ball.X_FB;
  }
  return ball;
}

double GapFrom(const SweptBall& ball, const SweptBall& other, const Eigen::AlignedBox3d& extent) {
  if (!other.X_FB) return (ball.center_F - other.center_F).norm() - ball.radius - other.radius;
  const Eigen::Vector3d center = other.X_FB->inverse() * ball.center_F;
  return extent.exteriorDistance(center) - ball.radius;
}

/// All that hangs from a link, the link included, in any configuration.
struct SubtreeLoad {
  double reach = 0;  ///< From the link's origin.
  double force = 0;
  double moment = 0;
};

std::vector<SubtreeLoad> SubtreeLoadsOf(const Cell& cell) {
  std::vector<SubtreeLoad> subtrees(cell.links.size());
  for (const Body& body : cell.bodies) {
    const Eigen::AlignedBox3d extent = TrueExtent(body);
    double& reach = subtrees[body.link].reach;
    reach = std::max(reach, extent.min().cwiseAbs().cwiseMax(extent.max().cwiseAbs()).norm());
  }
  for (std::size_t index = cell.links.size() - 1; index > 0; --index) {
    const Link& link = cell.links[index];
    const TipLoad load = link.load.value_or(TipLoad());
    const Boom boom = link.flex.boom.value_or(Boom());
    SubtreeLoad& own = subtrees[index];
    own.reach = std::max(
        {own.reach, load.p_LQ.norm(), link.p_LCom.norm(), boom.p_LRoot.norm(), boom.p_LEnd.norm()});
    own.force += load.force + link.weight_W.norm();
    own.moment += load.moment;
    double offset = link.X_PJ.translation().norm();
    if (link.motion == Motion::kSlides) {
      const Joint& joint = cell.joints[link.joint];
      offset +=
          std::abs(link.multiplier) * std::max(-joint.lower, joint.upper) + std::abs(link.offset);
    }
    SubtreeLoad& parent = subtrees[link.parent];
    parent = {std::max(parent.reach, offset + own.reach), parent.force + own.force,
              parent.moment + own.moment};
  }
  return subtrees;
}

/// The most that one link's flexure moves anything that hangs from it.
double MostGive(const Link& link, const SubtreeLoad& subtree) {
  const Flex& flex = link.flex;
  const auto torque = [&](double lever) { return subtree.force * lever + subtree.moment; };
  double give = flex.strain * subtree.reach;
  if (link.motion == Motion::kTurns) {
    give += (flex.play + flex.compliance * torque(subtree.reach)) * subtree.reach;
  } else if (link.motion == Motion::kSlides) {
    give += flex.play + flex.compliance * subtree.force;
  }
  if (const std::optional<Boom>& boom = flex.boom) {
    const double lever = subtree.reach + std::max(boom->p_LRoot.norm(), boom->p_LEnd.norm());
    const double curvature = boom->thermal_curvature +
                             (boom->bending_compliance + boom->torsion_compliance) * torque(lever);
    give += curvature * (boom->p_LEnd - boom->p_LRoot).norm() * lever;
  }
  return give;
}

}  // namespace

std::vector<double> BoundDeflectionsEverywhere(const Cell& cell) {
  const std::vector<SubtreeLoad> subtrees = SubtreeLoadsOf(cell);
  std::vector<double> gives(cell.links.size());  // Summed from the world down.
  for (std::size_t link = 1; link < gives.size(); ++link) {
    gives[link] = gives[cell.links[link].parent] + MostGive(cell.links[link], subtrees[link]);
  }
  // For each body and pose error: the link from which it counts, and the most that it adds.
  std::vector<std::vector<std::pair<int, double>>> errors(cell.bodies.size());
  for (std::size_t body = 0; body < errors.size(); ++body) {
    for (const auto& [error, owner, link, counts_from] :
         PoseErrorsOn(cell, cell.bodies[body].link)) {
      const auto [shift, turn] = error->Most();
      errors[body].emplace_back(counts_from,
                                shift + turn * (subtrees[link].reach + error->p_LQ.norm()));
    }
  }
  std::vector<double> bounds;
  bounds.reserve(cell.pairs.size());
  for (const Pair& pair : cell.pairs) {
    const Body& a = cell.bodies[pair.a];
    const Body& b = cell.bodies[pair.b];
    const int ancestor = CommonAncestor(cell, a.link, b.link);
    const double shared = ancestor == 0 ? 0 : gives[cell.links[ancestor].parent];
    double sum =
        a.fixed_deflection + b.fixed_deflection + gives[a.link] + gives[b.link] - 2 * shared;
    for (const int body : {pair.a, pair.b}) {
      for (const auto& [counts_from, most] : errors[body])
        sum += ancestor <= counts_from ? most : 0;
    }
    bounds.push_back(pair.deflection.value_or(sum));
  }
  return bounds;
}

Eigen::AlignedBox3d TrueExtent(const Body& body) {
  Eigen::AlignedBox3d extent_B;
  for (const Shape& shape : body.truth) {
    const auto add_box = [&](double x, double y, double z) {
      const Eigen::Vector3d half_B = shape.X_BG.linear().cwiseAbs() * Eigen::Vector3d(x, y, z);
      extent_B.extend(shape.X_BG.translation() + half_B).extend(shape.X_BG.translation() - half_B);
    };
    std::visit(
        Overloaded{[&](const Sphere& s) { add_box(s.radius, s.radius, s.radius); },
                   [&](const Capsule& c) { add_box(c.radius, c.radius, c.radius + c.length / 2); },
                   [&](const Cylinder& c) { add_box(c.radius, c.radius, c.length / 2); },
                   [&](const Box& b) { add_box(b.size.x() / 2, b.size.y() / 2, b.size.z() / 2); },
                   [&](const Mesh& mesh) {
                     for (const Eigen::Vector3d& p_G : mesh.data->vertices)
                       extent_B.extend(shape.X_BG * p_G);
                   }},
        shape.geometry);
  }
  return extent_B;
}

std::vector<bool> FindPairsOutOfReach(const Cell& cell, double near) {
  std::vector<Eigen::AlignedBox3d> extents(cell.bodies.size());
  std::ranges::transform(cell.bodies, extents.begin(), TrueExtent);
  const std::vector<double> deflections = BoundDeflectionsEverywhere(cell);
  std::vector<bool> out_of_reach;
  out_of_reach.reserve(cell.pairs.size());
  for (const Pair& pair : cell.pairs) {
    const int link_a = cell.bodies[pair.a].link;
    const int link_b = cell.bodies[pair.b].link;
    const int ancestor = CommonAncestor(cell, link_a, link_b);
    const SweptBall a = SweepUpTo(cell, link_a, ancestor, extents[pair.a]);
    const SweptBall b = SweepUpTo(cell, link_b, ancestor, extents[pair.b]);
    const double gap = std::max(GapFrom(a, b, extents[pair.b]), GapFrom(b, a, extents[pair.a]));
    const double deflection = deflections[out_of_reach.size()];
    out_of_reach.push_back(gap - deflection > pair.clearance + near + kSweepRounding);
  }
  return out_of_reach;
}

}  // namespace nearmiss
