#include "model/export/robot_export.h"

#include <algorithm>

#include "base/transformed.h"

namespace nearmiss {

RobotExport::RobotExport(const Cell& whole, const CellNotes& notes, int robot, RobotFiles read_from)
    : cell(whole),
      name(whole.robots[robot]),
      files(std::move(read_from)),
      locks(notes.sources.at(robot).locks),
      has_filter_groups(notes.sources.at(robot).has_filter_groups) {
  const auto is_own = [&](const std::string& full_name) {
    return full_name.starts_with(name + "/");
  };
  // A payload's or an obstacle's name holds no slash.
  links = IndicesWhere(cell.links.size(), [&](int i) { return is_own(cell.links[i].name); });
  joints = IndicesWhere(cell.joints.size(), [&](int i) { return is_own(cell.joints[i].name); });
  const auto is_own_link = [&](int body) {
    return cell.bodies[body].robot == robot && cell.bodies[body].kind == BodyKind::kLink;
  };
  const auto name_of = [&](int body) { return Own(cell.bodies[body].name); };
  const std::vector<int> bodies = IndicesWhere(cell.bodies.size(), is_own_link);
  for (const int body : bodies) models[name_of(body)] = cell.bodies[body].model;

  std::map<std::pair<int, int>, std::string> reasons;
  for (const int a : bodies) {
    for (const int b : bodies) {
      const int link_a = cell.bodies[a].link;
      const int link_b = cell.bodies[b].link;
      if (a >= b || RigidRoot(cell, link_a) != RigidRoot(cell, link_b)) continue;
      const bool are_joined =
          cell.links[link_a].parent == link_b || cell.links[link_b].parent == link_a;
      reasons[{a, b}] = are_joined ? "Adjacent" : "Default";
    }
  }
  for (const AllowedPair& pair : cell.allowed) {
    // Read back, `User` is an exclusion: it allows nothing in a campaign that does not say so.
    const PairSource source = notes.pair_sources.at({pair.a, pair.b});
    reasons[{pair.a, pair.b}] = source == PairSource::kSrdfAlways ? "Always"
                                : source == PairSource::kCampaign ? "User"
                                                                  : "Adjacent";
  }
  for (const Pair& pair : cell.pairs) {
    reasons.erase({pair.a, pair.b});
    if (pair.excluded) reasons[{pair.a, pair.b}] = "Never";
    if (notes.enabled.contains({pair.a, pair.b}) && is_own_link(pair.a) && is_own_link(pair.b))
      enabled.emplace_back(name_of(pair.a), name_of(pair.b));
  }
  for (const auto& [pair, reason] : reasons) {
    if (is_own_link(pair.first) && is_own_link(pair.second))
      skipped.push_back({name_of(pair.first), name_of(pair.second), reason});
  }
}

bool HasOnlySpheres(const RobotExport& robot) {
  return !robot.models.empty() && std::ranges::all_of(robot.models, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const Shape& shape) {
      return std::holds_alternative<Sphere>(shape.geometry);
    });
  });
}

}  // namespace nearmiss
