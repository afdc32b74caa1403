#include "model/export/robot_export.h"

#include <algorithm>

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
  for (int link = 0; link < std::ssize(cell.links); ++link) {
    // A payload's or an obstacle's name holds no slash.
    if (is_own(cell.links[link].name)) links.push_back(link);
  }
  for (int joint = 0; joint < std::ssize(cell.joints); ++joint) {
    if (is_own(cell.joints[joint].name)) joints.push_back(joint);
  }
  std::vector<int> bodies;
  for (int index = 0; index < std::ssize(cell.bodies); ++index) {
    const Body& body = cell.bodies[index];
    if (body.robot != robot || body.kind != BodyKind::kLink) continue;
    bodies.push_back(index);
    models[Own(body.name)] = body.model;
  }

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
    if (notes.enabled.contains({pair.a, pair.b}) && std::ranges::binary_search(bodies, pair.a) &&
        std::ranges::binary_search(bodies, pair.b))
      enabled.emplace_back(Own(cell.bodies[pair.a].name), Own(cell.bodies[pair.b].name));
  }
  for (const auto& [pair, reason] : reasons) {
    if (!std::ranges::binary_search(bodies, pair.first) ||
        !std::ranges::binary_search(bodies, pair.second)) {
      continue;
    }
    skipped.push_back(
        {Own(cell.bodies[pair.first].name), Own(cell.bodies[pair.second].name), reason});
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
