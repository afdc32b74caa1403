#include "oracles/exact/reach.h"

#include <algorithm>

#include "oracles/exact/closest_points.h"
#include "oracles/exact/convex_hull.h"

namespace nearmiss::exact {
namespace {

constexpr int kLeafSize = 12;

}  // namespace

Reach::Reach(const Solid& solid) {
  std::vector<Eigen::Vector3d> corners;
  for (const Element& element : solid.elements) {
    if (element.radius == 0) {
      corners.insert(corners.end(), element.core.begin(), element.core.end());
    } else {
      balls_.push_back({element.core[0], element.radius});
      balls_.push_back({element.core[1], element.radius});
    }
  }
  for (const Eigen::Vector3d& p : HullVertices(std::move(corners))) balls_.push_back({p, 0});
  Build(0, static_cast<int>(balls_.size()));
}

void Reach::Build(int first, int last) {
  const std::span<Ball> balls = std::span(balls_).subspan(first, last - first);
  Eigen::AlignedBox3d extent;
  for (const Ball& ball : balls) extent.extend(ball.center);
  Ball bound{extent.center(), 0};
  for (const Ball& ball : balls) {
    bound.radius = std::max(bound.radius, (ball.center - bound.center).norm() + ball.radius);
  }
  const std::size_t node = nodes_.size();
  nodes_.push_back({bound, first, last, kNone});
  if (last - first <= kLeafSize) return;

  Eigen::Index axis = 0;
  extent.sizes().maxCoeff(&axis);
  const int half = (last - first) / 2;
  std::ranges::nth_element(balls, balls.begin() + half, {},
                           [&](const Ball& ball) { return ball.center[axis]; });
  Build(first, first + half);
  nodes_[node].second_child = static_cast<int>(nodes_.size());
  Build(first + half, last);
}

double Reach::From(const Eigen::Vector3d& p_B, const Eigen::Vector3d& axis_B) const {
  const auto reach_of = [&](const Ball& ball) {
    const Eigen::Vector3d offset = ball.center - p_B;
    return (offset - offset.dot(axis_B) * axis_B).norm() + ball.radius;
  };
  double farthest = 0;
  std::array<std::pair<double, int>, 64> pending;  // Deeper than a balanced tree can be.
  pending[0] = {reach_of(nodes_[0].bound), 0};
  for (int count = 1; count > 0;) {
    const auto [bound, index] = pending[--count];
    if (bound <= farthest) continue;
    const Node& node = nodes_[index];
    if (node.second_child == kNone) {
      for (int i = node.first; i < node.last; ++i) {
        farthest = std::max(farthest, reach_of(balls_[i]));
      }
      continue;
    }
    const std::pair first(reach_of(nodes_[index + 1].bound), index + 1);
    const std::pair second(reach_of(nodes_[node.second_child].bound), node.second_child);
    pending[count++] = std::min(first, second);
    pending[count++] = std::max(first, second);
  }
  return farthest;
}

double Reach::FromSegment(const Eigen::Vector3d& p_BFrom, const Eigen::Vector3d& p_BTo) const {
  const Eigen::Vector3d along = p_BTo - p_BFrom;
  double farthest = 0;
  for (const Ball& ball : balls_) {
    const Eigen::Vector3d offset = ball.center - p_BFrom;
    const double share = UnitRatio(offset.dot(along), along.squaredNorm());
    farthest = std::max(farthest, (offset - share * along).norm() + ball.radius);
  }
  return farthest;
}

}  // namespace nearmiss::exact
