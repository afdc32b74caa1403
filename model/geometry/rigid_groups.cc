#include "model/geometry/rigid_groups.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace nearmiss {
namespace {

constexpr double kWholeBoom = -1;
constexpr double kBeyondTabulated = 2;

bool IsUncertainty(const PoseError& error) { return error.kind == PoseError::Kind::kUncertainty; }

bool IsTabulated(const Link& link) {
  return !std::ranges::all_of(link.flex.pose_errors, IsUncertainty);
}

/// The nearest link at or above the body whose pose is uncertain; else the world.
int UncertainMount(const Cell& cell, int body) {
  int link = cell.bodies[body].link;
  while (link != 0 && std::ranges::none_of(cell.links[link].flex.pose_errors, IsUncertainty))
    link = cell.links[link].parent;
  return link;
}

/// The link whose joint or boom carries the body, and the share of that boom's length before it.
std::pair<int, double> Seat(const Cell& cell, int body) {
  int link = cell.bodies[body].link;
  if (cell.links[link].flex.boom || IsTabulated(cell.links[link])) return {link, kWholeBoom};
  for (; link != 0 && cell.links[link].motion == Motion::kFixed; link = cell.links[link].parent) {
    const int parent = cell.links[link].parent;
    if (const std::optional<Boom>& boom = cell.links[parent].flex.boom) {
      const Eigen::Vector3d beam = boom->p_LEnd - boom->p_LRoot;
      const double share =
          (cell.links[link].X_PJ.translation() - boom->p_LRoot).dot(beam) / beam.squaredNorm();
      if (share > 0) return {parent, std::min(share, 1.0)};
    }
    if (IsTabulated(cell.links[parent])) return {parent, kBeyondTabulated};
  }
  return {link, 0};
}

}  // namespace

std::vector<int> FindRigidGroups(const Cell& cell) {
  // No motion of a robot decides whether two obstacles meet, so they never make a pair.
  const auto is_obstacle = [&](int body) { return cell.bodies[body].kind == BodyKind::kObstacle; };
  int obstacles_mount = 0;
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    if (is_obstacle(body) && UncertainMount(cell, body) != 0) obstacles_mount = kNone;
  }
  std::map<std::tuple<std::pair<int, double>, double, int>, int> numbers;
  std::vector<int> groups;
  groups.reserve(cell.bodies.size());
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    const double strain = cell.links[cell.bodies[body].link].flex.strain;
    const int mount = is_obstacle(body) ? obstacles_mount : UncertainMount(cell, body);
    const std::tuple key(Seat(cell, body), strain, mount);
    groups.push_back(numbers.emplace(key, body).first->second);
  }
  return groups;
}

bool BendAgainstEachOther(const Cell& cell, int body, int other) {
  return Seat(cell, body) != Seat(cell, other);
}

bool ShiftAgainstEachOther(const Cell& cell, int body, int other) {
  return UncertainMount(cell, body) != UncertainMount(cell, other);
}

std::vector<int> MovingLinksBetween(const Cell& cell, int link_a, int link_b) {
  std::vector<int> between;
  const int ancestor = CommonAncestor(cell, link_a, link_b);
  for (int link : {link_a, link_b}) {
    for (; link != ancestor; link = cell.links[link].parent) {
      if (cell.links[link].motion != Motion::kFixed) between.push_back(link);
    }
  }
  return between;
}

}  // namespace nearmiss
