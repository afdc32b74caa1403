#include "model/cell/out_of_reach.h"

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

}  // namespace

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
  std::vector<bool> out_of_reach;
  out_of_reach.reserve(cell.pairs.size());
  for (const Pair& pair : cell.pairs) {
    const int link_a = cell.bodies[pair.a].link;
    const int link_b = cell.bodies[pair.b].link;
    const int ancestor = CommonAncestor(cell, link_a, link_b);
    const SweptBall a = SweepUpTo(cell, link_a, ancestor, extents[pair.a]);
    const SweptBall b = SweepUpTo(cell, link_b, ancestor, extents[pair.b]);
    const double gap = std::max(GapFrom(a, b, extents[pair.b]), GapFrom(b, a, extents[pair.a]));
    out_of_reach.push_back(gap > pair.clearance + near + kSweepRounding);
  }
  return out_of_reach;
}

}  // namespace nearmiss
