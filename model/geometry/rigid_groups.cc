#include "model/geometry/rigid_groups.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace nearmiss {
namespace {

constexpr double kWholeBoom = -1;

/// The link whose joint or boom carries the body, and the share of that boom's length before it.
std::pair<int, double> Seat(const Cell& cell, int body) {
  int link = cell.bodies[body].link;
  if (cell.links[link].flex.boom) return {link, kWholeBoom};
  for (; link != 0 && cell.links[link].motion == Motion::kFixed; link = cell.links[link].parent) {
    const int parent = cell.links[link].parent;
    const std::optional<Boom>& boom = cell.links[parent].flex.boom;
    if (!boom) continue;
    const Eigen::Vector3d beam = boom->p_LEnd - boom->p_LRoot;
    const double share =
        (cell.links[link].X_PJ.translation() - boom->p_LRoot).dot(beam) / beam.squaredNorm();
    if (share > 0) return {parent, std::min(share, 1.0)};
  }
  return {link, 0};
}

}  // namespace

std::vector<int> FindRigidGroups(const Cell& cell) {
  std::map<std::pair<std::pair<int, double>, double>, int> numbers;
  std::vector<int> groups;
  groups.reserve(cell.bodies.size());
  for (int body = 0; body < std::ssize(cell.bodies); ++body) {
    const double strain = cell.links[cell.bodies[body].link].flex.strain;
    groups.push_back(numbers.emplace(std::pair(Seat(cell, body), strain), body).first->second);
  }
  return groups;
}

bool BendAgainstEachOther(const Cell& cell, int body, int other) {
  return Seat(cell, body) != Seat(cell, other);
}

}  // namespace nearmiss
