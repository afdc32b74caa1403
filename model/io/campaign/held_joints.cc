#include "model/io/campaign/held_joints.h"

#include <fmt/format.h>

#include "base/quoting.h"

namespace nearmiss {
namespace {

/// What the joint would move the robot against. Empty if nothing.
std::string WhatStaysBehind(const HeldJoint& joint, const Setting& top, const Cell& cell) {
  const auto is_carried = [&](int link) {
    return CommonAncestor(cell, link, joint.link) == joint.link;
  };
  for (const Body& body : cell.bodies) {
    if (!is_carried(body.link)) return body.name;
  }
  for (int link = 0; link < std::ssize(cell.links); ++link) {
    if (!cell.links[link].weight_W.isZero(0) && is_carried(link)) return "the direction of gravity";
  }
  const std::optional<Setting> monitor = top.Find("monitor");
  return monitor && monitor->Find("zone") ? "the monitor's zones" : "";
}

}  // namespace

std::vector<HeldJoint> FindHeldJoints(const Setting& table, const MountedRobot& robot) {
  const std::optional<Setting> locked = table.Find("locked");
  std::vector<std::string> locks;
  for (const Setting& entry : table.EntriesOf("locked")) {
    locks.push_back(fmt::format("{} = {}", TomlQuoted(entry.key()),
                                entry.IsText() ? TomlQuoted(entry.Text()) : entry.Word()));
  }
  std::vector<HeldJoint> held;
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    const JointDescription& joint = robot.description.joints[i];
    const std::optional<Setting> limits = table.Find("limits");
    const bool has_no_range = robot.drives[i].joint != kNone && !joint.mimic &&
                              joint.lower == joint.upper && !(limits && limits->Find(joint.name));
    if ((joint.held_type.empty() && !has_no_range) || (locked && locked->Find(joint.name)))
      continue;
    locks.push_back(fmt::format("{} = {}", TomlQuoted(joint.name), joint.lower));
    held.push_back({robot.name + "/" + joint.name, joint.held_type, joint.place,
                    robot.links[joint.child], "",
                    joint.parent == kNone &&
                        (joint.held_type == "floating" || table.Find("xyz") || table.Find("rpy"))});
  }
  for (HeldJoint& joint : held) {
    joint.campaign_line = fmt::format("locked = {{ {} }}", fmt::join(locks, ", "));
  }
  return held;
}

void ReportHeldJoint(const HeldJoint& joint, const Setting& top, const Cell& cell) {
  const std::string held =
      joint.type.empty()
          ? fmt::format("the joint \"{}\" has equal limits, so it is held still", joint.name)
          : fmt::format("the {} joint \"{}\" is held still", joint.type, joint.name);
  const std::string other = WhatStaysBehind(joint, top, cell);
  if (other.empty()) {
    return top.inputs().Warn(
        joint.place, Checked("held-joint", {joint.name},
                             held + ", which changes nothing, since it carries every body"));
  }
  if (joint.is_mount) {
    return top.inputs().Warn(
        joint.place,
        Declared("held-joint", {joint.name},
                 held + " where the campaign mounts the robot; if the base moves, give it joints"));
  }
  top.inputs().Warn(
      joint.place,
      Open("held-joint", {joint.name},
           fmt::format("{}, and its motion against {} is not judged.", held, other),
           fmt::format("{} or, if it does stand still, say so in the robot's table.",
                       joint.type.empty()
                           ? "Give its range in the robot's `limits`"
                           : "Replace it by prismatic and revolute joints with limits"),
           joint.campaign_line));
}

}  // namespace nearmiss
