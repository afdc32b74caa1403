#include <fmt/format.h>
#include <algorithm>
#include <set>
#include "base/named.h"
#include "model/io/campaign/robot_table.h"

namespace nearmiss {
namespace {

// Frames that only join two joints are often given a token mass, and no length to speak of.
constexpr double kLeastMassShare = 0.01;
constexpr double kLeastLinkLength = 0.05;

bool HasMassAndLength(const RobotDescription& robot, int link) {
  double length = 2 * robot.links[link].p_LCom.norm();
  for (const JointDescription& joint : robot.joints) {
    if (joint.parent == link) length = std::max(length, joint.X_PJ.translation().norm());
  }
  double total = 0;
  for (const LinkDescription& other : robot.links) total += other.mass;
  return robot.links[link].mass > kLeastMassShare * total && length > kLeastLinkLength;
}

/// What shows a link without truth to be real; null if nothing does.
const char* SignOfBody(const MountedRobot& robot, int link, const ModelDescription* model,
                       const Cell& cell) {
  const LinkDescription& described = robot.description.links[link];
  if (described.has_visual) return "visual geometry";
  if (described.has_collision) return "collision geometry";
  // Otherwise it may be a frame of a body that has a truth.
  const int root = RigidRoot(cell, robot.links[link]);
  const auto moves_with_it = [&](const Body& body) {
    return body.robot + 1 == std::ssize(cell.robots) && RigidRoot(cell, body.link) == root;
  };
  if (std::ranges::any_of(cell.bodies, moves_with_it)) return nullptr;
  const int modelled = model != nullptr ? IndexOf(model->tree.links, described.name) : kNone;
  if (modelled != kNone &&
      (model->tree.links[modelled].has_collision || !model->tree.links[modelled].shapes.empty() ||
       model->self_shapes.contains(described.name)))
    return "shapes in the model";
  return root != 0 && HasMassAndLength(robot.description, link) ? "a mass and a length" : nullptr;
}

void WarnOfIdleJoints(const MountedRobot& robot, const Cell& cell, Inputs& inputs) {
  std::set<int> moving;
  for (const Body& body : cell.bodies) {
    for (int link = body.link; link != kNone; link = cell.links[link].parent)
      moving.insert(cell.links[link].joint);
  }
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    const int joint = robot.drives[i].joint;
    if (joint == kNone || !moving.insert(joint).second) continue;
    const std::string& name = cell.joints[joint].name;
    Assumption idle =
        Checked("idle-joint", {name}, fmt::format("{} moves no link that has a truth.", name));
    // It may be meant to carry a payload; a link with a mass is likelier to lack its shape.
    if (robot.description.links[robot.description.joints[i].child].mass > 0) {
      inputs.Warn(robot.description.joints[i].place, std::move(idle));
    } else {
      inputs.Assume(std::move(idle));
    }
  }
}

}  // namespace

void ReportMissingTruth(const Setting& table, const MountedRobot& robot,
                        const ModelDescription* model, const Cell& cell) {
  std::vector<std::string> names;
  for (const Setting& name : table.ItemsOf("no_truth")) {
    const int link = robot.FindLink(name.Text(), name);
    if (!robot.description.links[link].shapes.empty()) {
      name.Fail("names a link that has true geometry; remove it, or allow the link's pairs");
    }
    names.push_back(name.Text());
    const std::string& full = cell.links[robot.links[link]].name;
    table.inputs().Assume(Declared("no-truth", {full}, fmt::format("Nothing can hit {}.", full)));
  }
  std::vector<std::string> about;
  bool has_visual = false;
  std::map<std::string, std::vector<std::string>> by_sign;
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const LinkDescription& described = robot.description.links[link];
    if (!described.shapes.empty() || std::ranges::count(names, described.name) > 0) continue;
    if (const char* sign = SignOfBody(robot, link, model, cell)) {
      names.push_back(described.name);
      has_visual = has_visual || described.has_visual;
      about.push_back(cell.links[robot.links[link]].name);
      by_sign[sign].push_back('"' + described.name + '"');
    }
  }
  if (about.empty()) return WarnOfIdleJoints(robot, cell, table.inputs());
  std::vector<std::string> clauses;
  clauses.reserve(by_sign.size());
  for (const auto& [sign, links] : by_sign)
    clauses.push_back(fmt::format("{} but no truth for {}", sign, fmt::join(links, ", ")));
  table.inputs().Assume(
      Open("no-truth", about,
           fmt::format("Robot \"{}\" has {}, so nothing there was judged.", robot.name,
                       fmt::join(clauses, ", and ")),
           fmt::format("{} or, if nothing there can be hit, say so in the robot's table.",
                       has_visual ? "Set geometry = \"visual\"" : "Give each its true shape"),
           "no_truth = " + ToTomlList(names)));
}

}  // namespace nearmiss
