#include "model/io/campaign/held_joints.h"

#include <fmt/format.h>

#include <algorithm>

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
  for (const JointDescription& joint : robot.description.joints) {
    if (joint.held_type.empty() || (locked && locked->Find(joint.name))) continue;
    locks.push_back(TomlQuoted(joint.name) + " = 0");
    held.push_back(
        {fmt::format("{} joint \"{}\" of robot \"{}\"", joint.held_type, joint.name, robot.name),
         joint.place, robot.links[joint.child], ""});
  }
  for (HeldJoint& joint : held) {
    joint.campaign_line = fmt::format("locked = {{ {} }}", fmt::join(locks, ", "));
  }
  return held;
}

void ReportHeldJoint(const HeldJoint& joint, const Setting& top, CellDraft& draft) {
  const std::string other = WhatStaysBehind(joint, top, draft.cell);
  if (other.empty()) {
    top.inputs().Warn(joint.place, fmt::format("the {} is held still, which changes nothing, since "
                                               "it carries every body",
                                               joint.description));
    return;
  }
  top.inputs().Warn(joint.place,
                    fmt::format("the {} is held still, but could move against {}; if it does stand "
                                "still, give the robot {}",
                                joint.description, other, joint.campaign_line));
  draft.notes.doubts.push_back(
      {fmt::format("The {} was held still, so its motion against {} was not judged.",
                   joint.description, other),
       "Replace it by prismatic and revolute joints with limits or, if it does stand still, say so "
       "in the robot's table.",
       joint.campaign_line});
}

}  // namespace nearmiss
