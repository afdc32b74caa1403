#include "oracles/fit/swept_hulls.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "oracles/api/envelope.h"

namespace nearmiss::fit {
namespace {

// Each joint doubles the poses of the body that it moves.
constexpr int kMostJointsOfASweep = 7;
constexpr int kOutlinePoints = 64;
constexpr int kMostPlanesTried = 12;
// Of a body's radius. A ball this large stands for a plane: it overstates the body's extent by
// 5e-5 of that radius, and rounds by under 1e-10 of it.
constexpr double kFarPoint = 1e4;

Eigen::Matrix<double, Eigen::Dynamic, 3> OutlineOf(const exact::BoxTree& tree) {
  Eigen::Matrix<double, kOutlinePoints, 3> directions;
  for (int i = 0; i < kOutlinePoints; ++i) {
    const double z = (2 * i + 1.0) / kOutlinePoints - 1;
    const double turn = 2 * std::numbers::pi * std::numbers::phi * i;
    const double across = std::sqrt(1 - z * z);
    directions.row(i) << across * std::cos(turn), across * std::sin(turn), z;
  }
  using Heights = Eigen::Array<double, kOutlinePoints, 1>;
  Eigen::Matrix<double, Eigen::Dynamic, 3> outline(kOutlinePoints, 3);
  Heights highest = Heights::Constant(-kInfinity);
  for (const auto& [core, radius] : tree.elements) {
    for (const Eigen::Vector3d& p : core) {
      const Heights heights = (directions * p).array() + radius;
      if ((heights - highest).maxCoeff() <= 0) continue;
      for (int i = 0; i < kOutlinePoints; ++i) {
        if (heights[i] > highest[i]) outline.row(i) = p.transpose() + radius * directions.row(i);
      }
      highest = highest.max(heights);
    }
  }
  return outline;
}

/// A step of Gilbert, Johnson and Keerthi's search. Of the corner, edges and triangles that `added`
/// makes with `simplex`, it keeps the one nearest the origin, and returns its nearest point.
Eigen::Vector3d StepTowardsOrigin(std::vector<Eigen::Vector3d>& simplex,
                                  const Eigen::Vector3d& added) {
  Eigen::Vector3d nearest = added;
  std::array<int, 2> kept = {kNone, kNone};
  const auto offer = [&](const Eigen::Vector3d& p, int first, int second) {
    if (p.squaredNorm() < nearest.squaredNorm()) nearest = p, kept = {first, second};
  };
  for (int i = 0; i < std::ssize(simplex); ++i) {
    const Eigen::Vector3d u = simplex[i] - added;
    if (const double s = -added.dot(u); s > 0)
      offer(added + std::min(s / u.squaredNorm(), 1.0) * u, i, kNone);
    for (int j = 0; j < i; ++j) {
      const Eigen::Vector3d v = simplex[j] - added;
      const Eigen::Vector3d normal = u.cross(v);
      const double s = v.cross(added).dot(normal);
      const double t = added.cross(u).dot(normal);
      if (s > 0 && t > 0 && s + t < normal.squaredNorm())
        offer(added + (s * u + t * v) / normal.squaredNorm(), i, j);
    }
  }
  // The first is the later, so it is not overwritten before it is read.
  int size = 0;
  for (const int i : {kept[1], kept[0]}) {
    if (i != kNone) simplex[size++] = simplex[i];
  }
  simplex.resize(size);
  simplex.push_back(added);
  return nearest;
}

}  // namespace

SweptHulls::SweptHulls(const exact::ExactCell& exact_cell, const Reaches& reaches, int pair)
    : cell_(exact_cell.cell) {
  for (const int side : {0, 1}) {
    const int body = side == 0 ? cell_.pairs[pair].a : cell_.pairs[pair].b;
    sweeps_[side] = {&exact_cell.solids[body]->tree, reaches[body].get(), cell_.bodies[body].link};
  }
}

void SweptHulls::Sweep::Add(const Link& moving, const Eigen::Isometry3d& X_WL, double half) {
  const Eigen::Vector3d axis_W = X_WL.linear() * moving.axis;
  Eigen::Isometry3d move = Eigen::Isometry3d::Identity();
  if (moving.motion == Motion::kSlides) {
    move.translation() = half * axis_W;
  } else {
    half = std::min(half, std::numbers::pi);
    move.linear() = Eigen::AngleAxisd(half, axis_W).toRotationMatrix();
    move.translation() = X_WL.translation() - move.linear() * X_WL.translation();
    double radius = 0;
    for (const Eigen::Isometry3d& pose : X_WB) {
      const Eigen::Isometry3d X_BW = pose.inverse();
      radius = std::max(radius, reach->From(X_BW * X_WL.translation(), X_BW.linear() * axis_W));
    }
    bulge += radius * (1 - std::cos(half));
  }
  const Eigen::Isometry3d back = move.inverse();
  for (std::size_t i = X_WB.size(); i-- > 0;) {
    X_WB.push_back(move * X_WB[i]);
    X_WB[i] = back * X_WB[i];
  }
}

Eigen::Vector3d SweptHulls::Sweep::Furthest(const Eigen::Vector3d& n_W) const {
  using Outline = Eigen::Matrix<double, kOutlinePoints, 3>;
  const Eigen::Map<const Outline> outline(outline_B.data());
  const auto heights = [&](const Eigen::Isometry3d& pose) {
    const Eigen::Vector3d n_B = pose.linear().transpose() * n_W;
    return outline.col(0) * n_B.x() + outline.col(1) * n_B.y() + outline.col(2) * n_B.z();
  };
  std::pair<double, const Eigen::Isometry3d*> best(-kInfinity, X_WB.data());
  for (const Eigen::Isometry3d& pose : X_WB) {
    const double height = heights(pose).maxCoeff() + n_W.dot(pose.translation());
    if (height > best.first) best = {height, &pose};
  }
  Eigen::Index point = 0;
  heights(*best.second).maxCoeff(&point);
  return *best.second * Eigen::Vector3d(outline.row(point));
}

double SweptHulls::Sweep::Support(const Eigen::Vector3d& n_W) const {
  const double far = kFarPoint * tree->radius;
  double most = -kInfinity;
  for (const Eigen::Isometry3d& pose : X_WB) {
    const double at_center = n_W.dot(pose * tree->p_BCenter);
    if (at_center + tree->radius <= most) continue;
    // A point's distance from one behind it is at least its lead along the direction.
    const Eigen::Vector3d p_BBehind = tree->p_BCenter - far * (pose.linear().transpose() * n_W);
    most = std::max(most, at_center + (reach->From(p_BBehind, Eigen::Vector3d::Zero()) - far));
  }
  return most + bulge;
}

bool SweptHulls::AreApart(const PairBounds& bounds, double limit) {
  const std::vector<PairBounds::MovingLink>& chain = bounds.chain();
  const int count = static_cast<int>(chain.size());
  if (count > 2 * kMostJointsOfASweep) return false;
  const int still = std::clamp(bounds.still(), count - kMostJointsOfASweep, kMostJointsOfASweep);
  auto& [a, b] = sweeps_;
  for (Sweep& sweep : sweeps_) {
    sweep.X_WB = {bounds.X_WL()[sweep.link]};
    sweep.bulge = 0;
  }
  // From A to B. It always joins two points of the hulls, or nearly, so no gap is wider.
  Eigen::Vector3d across = b.X_WB[0] * b.tree->p_BCenter - a.X_WB[0] * a.tree->p_BCenter;
  const auto room = [&] { return across.norm() - a.bulge - b.bulge - limit; };
  for (int i = 0; i < count; ++i) {
    // Each body takes its joints from the nearest on.
    const PairBounds::MovingLink& moving = chain[i < still ? i : count - 1 - (i - still)];
    (i < still ? a : b).Add(cell_.links[moving.link], bounds.X_WL()[moving.link], moving.half);
    if (room() <= 0) return false;
  }
  for (Sweep& sweep : sweeps_) {
    if (sweep.outline_B.size() == 0) sweep.outline_B = OutlineOf(*sweep.tree);
  }

  std::vector<Eigen::Vector3d> simplex;
  Eigen::Vector3d normal = Eigen::Vector3d::UnitX();
  double spare = -kInfinity;  // Beyond the limit, along that normal, as the outlines have it.
  for (int tried = 0; tried < kMostPlanesTried && room() > 0; ++tried) {
    const Eigen::Vector3d n_W = across.normalized();
    const Eigen::Vector3d between = b.Furthest(-n_W) - a.Furthest(n_W);
    if (const double own = n_W.dot(between) - a.bulge - b.bulge - limit; own > spare)
      std::tie(spare, normal) = std::pair(own, n_W);
    if (tried > 0 && spare > 0.8 * room()) break;
    across = StepTowardsOrigin(simplex, between);
  }
  return spare > 0 && -b.Support(-normal) - a.Support(normal) - 6 * bounds.slack() > limit;
}

}  // namespace nearmiss::fit
