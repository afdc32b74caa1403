#include <algorithm>

#include "base/named.h"
#include "model/io/campaign/model_pairs.h"
#include "model/io/campaign/object_table.h"
#include "model/io/campaign/pair_table.h"
#include "model/io/campaign/robot_table.h"
#include "model/io/campaign/second_grasp.h"
#include "model/io/campaign/tables.h"
#include "model/io/campaign/tied_joints.h"
#include "model/io/cell_names.h"
#include "model/io/memory_estimate.h"

namespace nearmiss {

namespace {

std::vector<double>& PoseNamed(const std::string& name, Cell& cell) {
  if (IndexOf(cell.poses, name) == kNone) cell.poses.push_back({name, ZeroPose(cell)});
  return cell.poses[IndexOf(cell.poses, name)].q;
}

void ReadPose(const Setting& table, Cell& cell) {
  table.AllowOnly({"name", "joints"});
  std::vector<double>& q = PoseNamed(table.Require("name").Text(), cell);
  for (const Setting& entry : table.Require("joints").Entries()) {
    const int index = JointNamed(entry, entry.key(), cell);
    const Joint& joint = cell.joints[index];
    q[index] = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
    if (q[index] < joint.lower || q[index] > joint.upper) {
      entry.Expected("a value within the joint's limits");
    }
  }
}

/// States of one name, in several groups or robots, make one pose.
void AddGroupStates(const Srdf& srdf, const std::string& prefix, Cell& cell) {
  for (const GroupState& state : srdf.states) {
    for (const auto& [name, value] : state.joints) {
      const int joint = IndexOf(cell.joints, prefix + name);
      if (joint == kNone) continue;
      PoseNamed(state.name, cell)[joint] =
          std::clamp(value, cell.joints[joint].lower, cell.joints[joint].upper);
    }
  }
}

}  // namespace

void ReadCell(const Setting& top, CellDraft& draft) {
  Cell& cell = draft.cell;
  std::vector<RobotExtras> robots;
  top.inputs().tied_joints.clear();
  MemoryEstimate* const memory = top.inputs().memory;
  const auto count_bodies = [&] {
    if (memory != nullptr) memory->AddBodies(cell, draft.oracle.cylinder_tolerance);
  };
  for (const Setting& table : top.ItemsOf("robot")) {
    robots.push_back(ReadRobot(table, draft));
    count_bodies();
  }
  if (robots.empty()) top.Fail("has no robot; add a [[robot]] table with a name and a urdf");
  for (const Setting& table : top.ItemsOf("obstacle")) {
    ReadObstacle(table, draft);
    count_bodies();
  }
  for (const Setting& table : top.ItemsOf("payload")) {
    ReadPayload(table, robots, draft);
    count_bodies();
  }
  ReadSecondGrasps(top, robots, cell);
  auto robot_of_table = robots.begin();
  for (const Setting& table : top.ItemsOf("robot")) {
    const RobotExtras& robot = *robot_of_table++;
    if (const auto terms = table.Find("deflection"))
      FollowLoads(*terms, robot.links, robot.gearings, cell);
    for (const HeldJoint& joint : robot.held_joints) ReportHeldJoint(joint, top, cell);
  }
  if (cell.joints.empty()) top.Fail("has no free joint, so there is nothing to sample; unlock one");
  NoteFixedObstacles(cell, top.inputs());
  ReadPairs(top, robots, draft);
  CompleteSecondGrasps(draft, top.inputs());
  DropIdleModels(draft);
  for (int robot = 0; robot < std::ssize(robots) && !draft.is_users_checker; ++robot)
    ReportUnlistedLinks(top, robots[robot], robot, cell);
  for (const Setting& table : top.ItemsOf("pose")) ReadPose(table, cell);
  std::vector<NamedPose> own = std::exchange(cell.poses, {});
  for (std::size_t robot = 0; robot < robots.size(); ++robot) {
    AddGroupStates(robots[robot].srdf, cell.robots[robot] + "/", cell);
  }
  cell.poses.insert(cell.poses.begin(), own.begin(), own.end());
}

}  // namespace nearmiss
