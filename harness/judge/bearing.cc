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
    for (const exact::Element& element : elements) total += element.Area();
    girth = std::min(
        girth, total / (2 * std::numbers::pi * exact_cell.solids[bodies_[side]]->tree.radius));
    double due = 0;
    for (const exact::Element& element : elements) {
      const auto& [a, b, c] = element.core;
      due += total > 0 ? kSurfacePoints * element.Area() / total : 0;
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
      low = std::min(low, ball.centre.dot(across_B) - ball.radius);
      high = std::max(high, ball.centre.dot(across_B) + ball.radius);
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

/// The balls of either surface that lie in the other body, outside the bearing. They are in the
/// world, and grown by the gap.
std::vector<Bearing::Ball> Bearing::OverlapElsewhere(double gap) const {
  std::vector<Ball> overlap;
  for (const int side : {0, 1}) {
    const exact::Solid& other = *exact_cell_.solids[bodies_[1 - side]];
    const Eigen::Isometry3d X_OW = X_WB(1 - side).inverse();
    for (const auto& [p_B, radius] : surfaces_[side]) {
      const Eigen::Vector3d p_W = X_WB(side) * p_B;
      if (Holds(p_W, radius)) continue;
      const bool meets = gap > 0 ? fit::IsNear(other, X_OW * p_W, radius + gap)
                                 : LiesDeepIn(other, X_OW * p_W, radius);
      if (meets) overlap.push_back({p_W, radius + gap});
    }
  }
  return overlap;
}

/// Whether both bodies lie all along the way from a ball to a point, but for the last `spared`.
bool Bearing::IsUnbroken(const Ball& from_W, const Eigen::Vector3d& to_W, double bearing_radius,
                         double spared) const {
  constexpr int kSteps = 16;
  constexpr double kSlackShare = 0.25;  // Of that radius, for bodies that are not straight.
  for (int step = 1; step < kSteps; ++step) {
    const Eigen::Vector3d on_way_W = from_W.centre + (to_W - from_W.centre) * step / kSteps;
    const auto is_there = [&](int side) {
      return fit::IsNear(*exact_cell_.solids[bodies_[side]], X_WB(side).inverse() * on_way_W,
                         from_W.radius + kSlackShare * bearing_radius);
    };
    if ((on_way_W - to_W).norm() > spared && !(is_there(0) && is_there(1))) return false;
  }
  return true;
}

bool Bearing::ReachesBearing(const Ball& ball_W) const {
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Link& link = exact_cell_.cell.links[links_[i]];
    if (link.motion == Motion::kSlides) continue;
    const Eigen::Isometry3d& X_WJ = X_WL_[links_[i]];
    const double along = (X_WJ.inverse() * ball_W.centre).dot(link.axis);
    if (IsUnbroken(ball_W, X_WJ * (along * link.axis), radii_[i], radii_[i])) return true;
  }
  return false;
}

bool Bearing::OverlapsElsewhere() const { return !OverlapElsewhere(0).empty(); }

int Bearing::CountSeparateOverlaps(double gap) const {
  std::vector<Ball> rest = OverlapElsewhere(gap);
  std::erase_if(rest, [&](const Ball& ball) { return ReachesBearing(ball); });
  if (rest.empty()) return 0;
  // Prim's shortest tree through the balls. Each broken edge leads to another overlap.
  const double slack_radius = std::ranges::min(radii_);
  std::vector<std::pair<Ball, Ball>>
      edges;  // From each ball outside the tree, to its nearest in it.
  for (const Ball& ball : std::span(rest).subspan(1)) edges.emplace_back(ball, rest.front());
  const auto length_sq = [](const std::pair<Ball, Ball>& edge) {
    return (edge.first.centre - edge.second.centre).squaredNorm();
  };
  int count = 1;
  while (!edges.empty()) {
    std::iter_swap(std::ranges::min_element(edges, {}, length_sq), edges.end() - 1);
    const auto [added, nearest] = edges.back();
    edges.pop_back();
    const Ball wider{added.centre, std::max(added.radius, nearest.radius)};
    count += IsUnbroken(wider, nearest.centre, slack_radius, wider.radius) ? 0 : 1;
    for (auto& edge : edges) {
      if (length_sq({edge.first, added}) < length_sq(edge)) edge.second = added;
    }
  }
  return count;
}

}  // namespace nearmiss
