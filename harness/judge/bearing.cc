#include "harness/judge/bearing.h"

#include <algorithm>
#include <numbers>
#include "oracles/fit/point_query.h"
#include "samplers/random_stream.h"

namespace nearmiss {
namespace {

constexpr int kSurfacePoints = 300;
constexpr int kWidthDirections = 12;
// In girths. It takes in the rim of a disc, and not the space between a branched link's arms.
constexpr double kWidestBearing = 1.25;
// Metres. The meshes of a guide and its slider often overlap by as much.
constexpr double kGraze = 1e-3;
// The cosine between a slide and the direction of an approach, above which it is head-on.
constexpr double kHeadOn = 0.5;

double AreaOf(const exact::Element& element) {
  const auto& [a, b, c] = element.core;
  return (b - a).cross(c - a).norm() / 2 +
         2 * std::numbers::pi * element.radius * ((b - a).norm() + 2 * element.radius);
}

bool LiesDeepIn(const exact::Solid& solid, const Eigen::Vector3d& p, double radius) {
  if (radius > kGraze) return fit::IsNear(solid, p, radius - kGraze);
  for (int i = 0; i < 6; ++i) {
    if (!fit::IsNear(solid, p + (i < 3 ? kGraze : -kGraze) * Eigen::Vector3d::Unit(i % 3), 0))
      return false;
  }
  return true;
}

}  // namespace

Bearing::Bearing(const exact::ExactCell& exact_cell, const Pair& pair)
    : exact_cell_(exact_cell), bodies_{pair.a, pair.b} {
  const Cell& cell = exact_cell.cell;
  const int top = CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link);
  RandomStream random(0, 0, 0);
  double girth = kInfinity;  // The diameter of a rod with the lesser body's length and area.
  for (const int side : {0, 1}) {
    for (int link = cell.bodies[bodies_[side]].link; link != top; link = cell.links[link].parent) {
      mount_ = std::max(mount_, cell.bodies[bodies_[side]].link);
      if (cell.links[link].motion == Motion::kFixed) continue;
      links_.push_back(link);
      if (std::ranges::count(joints_, cell.links[link].joint) == 0)
        joints_.push_back(cell.links[link].joint);
    }
    const std::vector<exact::Element>& elements = exact_cell.solids[bodies_[side]]->tree.elements;
    double total = 0;
    for (const exact::Element& element : elements) total += AreaOf(element);
    girth = std::min(
        girth, total / (2 * std::numbers::pi * exact_cell.solids[bodies_[side]]->tree.radius));
    double due = 0;
    for (const exact::Element& element : elements) {
      const auto& [a, b, c] = element.core;
      due += total > 0 ? kSurfacePoints * AreaOf(element) / total : 0;
      while (static_cast<double>(surfaces_[side].size()) < due) {
        const double along = element.radius > 0 ? random.Next() : std::sqrt(random.Next());
        surfaces_[side].push_back({a + along * (b - a + random.Next() * (c - b)), element.radius});
      }
    }
  }
  Pose(ZeroPose(cell));
  const auto radius_about = [&](const Eigen::Vector3d& axis_W) {
    return std::min({LeastWidth(0, axis_W), LeastWidth(1, axis_W), kWidestBearing * girth});
  };
  for (const int link : links_)
    radii_.push_back(radius_about(X_WL_[link].linear() * cell.links[link].axis));
  if (!links_.empty()) return;
  const Eigen::Matrix3d R_WM = X_WL_[mount_].linear();
  radii_ = {2 * std::min({radius_about(R_WM.col(0)), radius_about(R_WM.col(1)),
                          radius_about(R_WM.col(2))})};
}

void Bearing::Pose(std::span<const double> q) { exact::PlaceLinks(exact_cell_.cell, q, X_WL_); }

const Eigen::Isometry3d& Bearing::X_WB(int side) const {
  return X_WL_[exact_cell_.cell.bodies[bodies_[side]].link];
}

double Bearing::LeastWidth(int side, const Eigen::Vector3d& axis_W) const {
  const Eigen::Vector3d axis_B = X_WB(side).linear().transpose() * axis_W;
  double least = kInfinity;
  for (int i = 0; i < kWidthDirections; ++i) {
    const Eigen::Vector3d across_B =
        Eigen::AngleAxisd(std::numbers::pi * i / kWidthDirections, axis_B) *
        axis_B.unitOrthogonal();
    double low = kInfinity;
    double high = -kInfinity;
    for (const Ball& ball : surfaces_[side]) {
      low = std::min(low, ball.p_B.dot(across_B) - ball.radius);
      high = std::max(high, ball.p_B.dot(across_B) + ball.radius);
    }
    least = std::min(least, std::max(high - low, 0.0));
  }
  return least;
}

/// Whether any of the ball is at the bearing of every joint. A slide has none.
bool Bearing::Holds(const Eigen::Vector3d& p_W, double radius) const {
  if (links_.empty()) return (p_W - X_WL_[mount_].translation()).norm() - radius <= radii_.front();
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Link& link = exact_cell_.cell.links[links_[i]];
    const double from_axis = (X_WL_[links_[i]].inverse() * p_W).cross(link.axis).norm();
    if (link.motion == Motion::kSlides || from_axis - radius > radii_[i]) return false;
  }
  return true;
}

bool Bearing::IsHit(const Eigen::Vector3d& p_WA, const Eigen::Vector3d& p_WB) const {
  const auto runs_along = [&](int index) {
    const Link& link = exact_cell_.cell.links[index];
    return link.motion == Motion::kSlides &&
           std::abs((p_WB - p_WA).normalized().dot(X_WL_[index].linear() * link.axis)) < kHeadOn;
  };
  return !Holds(p_WA, 0) && (links_.empty() || !std::ranges::all_of(links_, runs_along));
}

/// Whether both bodies lie all along the way from a point of their overlap to a joint's axis.
bool Bearing::ReachesBearing(const Eigen::Vector3d& p_W, double radius) const {
  constexpr int kSteps = 16;
  constexpr double kSlackShare =
      0.25;  // Of the bearing's radius, for bodies that are not straight.
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Link& link = exact_cell_.cell.links[links_[i]];
    if (link.motion == Motion::kSlides) continue;
    const Eigen::Isometry3d& X_WJ = X_WL_[links_[i]];
    const Eigen::Vector3d p_WAxis = X_WJ * ((X_WJ.inverse() * p_W).dot(link.axis) * link.axis);
    bool is_unbroken = true;
    for (int step = 1; step < kSteps && is_unbroken; ++step) {
      const Eigen::Vector3d on_way_W = p_W + (p_WAxis - p_W) * step / kSteps;
      const auto is_there = [&](int side) {
        return fit::IsNear(*exact_cell_.solids[bodies_[side]], X_WB(side).inverse() * on_way_W,
                           radius + kSlackShare * radii_[i]);
      };
      is_unbroken = (on_way_W - p_WAxis).norm() <= radii_[i] || (is_there(0) && is_there(1));
    }
    if (is_unbroken) return true;
  }
  return false;
}

bool Bearing::OverlapsElsewhere(bool only_separate, double gap) const {
  for (const int side : {0, 1}) {
    const exact::Solid& other = *exact_cell_.solids[bodies_[1 - side]];
    const Eigen::Isometry3d X_OW = X_WB(1 - side).inverse();
    for (const auto& [p_B, radius] : surfaces_[side]) {
      const Eigen::Vector3d p_W = X_WB(side) * p_B;
      if (Holds(p_W, radius)) continue;
      const bool meets = gap > 0 ? fit::IsNear(other, X_OW * p_W, radius + gap)
                                 : LiesDeepIn(other, X_OW * p_W, radius);
      if (meets && (!only_separate || !ReachesBearing(p_W, radius + gap))) return true;
    }
  }
  return false;
}

}  // namespace nearmiss
