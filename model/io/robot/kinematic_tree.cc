#include "model/io/robot/kinematic_tree.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/named.h"
#include "base/suggest.h"

namespace nearmiss {
namespace {

class Mounter {
 public:
  Mounter(const Setting& table, MountedRobot& robot, Cell& cell)
      : table_(table), robot_(robot), joints_(robot.description.joints), cell_(cell) {}

  void Run(const std::vector<JointLock>& model_locks) {
    ReadLimits();
    ReadLocks();
    for (const JointLock& lock : model_locks) Adopt(lock);
    for (const JointDescription& joint : joints_) {
      if (IsFree(joint)) NumberJoints(joint);
    }
    robot_.links.assign(robot_.description.links.size(), kNone);
    for (const JointDescription& joint : joints_) {
      AddLink(joint);
      robot_.drives.push_back(DriveOf(joint));
    }
  }

 private:
  void ReadLimits() {
    for (const Setting& entry : table_.EntriesOf("limits")) {
      JointDescription& joint = joints_[robot_.FindMovingJoint(entry)];
      if (joint.mimic) {
        entry.Fail(fmt::format("follows \"{}\"; limit that joint", joint.mimic->leader));
      }
      std::tie(joint.lower, joint.upper) = entry.Interval(DimensionOf(joint.motion));
    }
  }

  void ReadLocks() {
    for (const Setting& entry : table_.EntriesOf("locked")) {
      if (const int held = IndexOf(joints_, entry.key());
          held != kNone && !joints_[held].held_type.empty()) {
        if (entry.Quantity(Dimension::kLength, Sign::kAny) != 0) {
          entry.Expected("0, which holds it at its origin; place the robot with `xyz` and `rpy`");
        }
        continue;
      }
      const JointDescription& joint = joints_[robot_.FindMovingJoint(entry)];
      const double value = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
      if (value < joint.lower || value > joint.upper) {
        entry.Warn(fmt::format("is {}, outside the joint's limits [{}, {}]", value, joint.lower,
                               joint.upper));
      }
      drives_[&joint] = {.offset = value, .locked = true};
    }
  }

  void Adopt(const JointLock& lock) {
    const int index = IndexOf(joints_, lock.name);
    const std::optional<Setting> limits = table_.Find("limits");
    if (index == kNone || !IsFree(joints_[index]) || (limits && limits->Find(lock.name))) return;
    drives_[&joints_[index]] = {.offset = lock.value, .locked = true};
    table_.inputs().Warn(
        lock.place, fmt::format("the model locks \"{}\" at {}, so the robot is judged there "
                                "only; if the real joint moves, name it in the robot's `limits`",
                                lock.name, lock.value));
  }

  [[nodiscard]] bool IsFree(const JointDescription& joint) const {
    return joint.motion != Motion::kFixed && !joint.mimic && !drives_.contains(&joint);
  }

  /// Gives `joint` its place in the configuration, after its ancestors.
  void NumberJoints(const JointDescription& joint) {
    if (!numbered_.insert(&joint).second) return;
    if (joint.parent != kNone) NumberJoints(robot_.description.JointAbove(joint.parent));
    if (!IsFree(joint)) return;
    if (std::max(-joint.lower, joint.upper) > kLargestJointValue) {
      throw InputError(joint.place, fmt::format("joint \"{}\" has limits beyond ±{}; give the "
                                                "range to sample in the robot's `limits`",
                                                joint.name, kLargestJointValue));
    }
    drives_[&joint] = {.joint = static_cast<int>(cell_.joints.size())};
    cell_.joints.push_back(
        {robot_.name + "/" + joint.name, joint.motion, joint.lower, joint.upper});
  }

  [[nodiscard]] Drive DriveOf(const JointDescription& joint, std::size_t depth = 0) const {
    if (const auto known = drives_.find(&joint); known != drives_.end()) return known->second;
    if (!joint.mimic) return {};
    const Mimic& mimic = *joint.mimic;
    const int leader = IndexOf(joints_, mimic.leader);
    if (leader == kNone) {
      throw InputError(
          joint.place,
          fmt::format("joint \"{}\" mimics \"{}\", which the robot lacks; {}", joint.name,
                      mimic.leader, Suggest(mimic.leader, NamesOf(joints_))));
    }
    if (depth > joints_.size()) {
      throw InputError(joint.place, fmt::format("joint \"{}\" mimics itself, through its "
                                                "leaders; make one of them free",
                                                joint.name));
    }
    const Drive led = DriveOf(joints_[leader], depth + 1);
    return {led.joint, mimic.multiplier * led.multiplier,
            mimic.multiplier * led.offset + mimic.offset};
  }

  int AddLink(const JointDescription& joint) {
    if (robot_.links[joint.child] != kNone) return robot_.links[joint.child];
    const bool is_root = joint.parent == kNone;
    Link link;
    link.name = robot_.name + "/" + robot_.description.links[joint.child].name;
    link.parent = is_root ? 0 : AddLink(robot_.description.JointAbove(joint.parent));
    link.X_PJ = is_root ? table_.Pose() * joint.X_PJ : joint.X_PJ;
    const Drive drive = DriveOf(joint);
    if (drive.joint != kNone) {
      link.motion = joint.motion;
      link.axis = joint.axis;
      link.joint = drive.joint;
      link.multiplier = drive.multiplier;
      link.offset = drive.offset;
    } else if (joint.motion == Motion::kTurns) {
      link.X_PJ.rotate(Eigen::AngleAxisd(drive.offset, joint.axis));
    } else if (joint.motion == Motion::kSlides) {
      link.X_PJ.translate(drive.offset * joint.axis);
    }
    cell_.links.push_back(std::move(link));
    return robot_.links[joint.child] = static_cast<int>(cell_.links.size()) - 1;
  }

  const Setting& table_;
  MountedRobot& robot_;
  std::vector<JointDescription>& joints_;
  Cell& cell_;
  std::map<const JointDescription*, Drive> drives_;
  std::set<const JointDescription*> numbered_;
};

}  // namespace

int MountedRobot::FindLink(const std::string& link_name, const Setting& where) const {
  const int link = IndexOf(description.links, link_name);
  if (link == kNone) {
    where.Fail(fmt::format("names the link \"{}\", which the robot lacks; {}", link_name,
                           Suggest(link_name, NamesOf(description.links))));
  }
  return link;
}

int MountedRobot::FindMovingJoint(const Setting& entry) const {
  const int joint = IndexOf(description.joints, entry.key());
  if (joint != kNone && description.joints[joint].motion != Motion::kFixed) return joint;
  if (joint != kNone && !description.joints[joint].held_type.empty()) {
    entry.Fail(fmt::format("names a {} joint, which is held still; remove it",
                           description.joints[joint].held_type));
  }
  if (joint != kNone) entry.Fail("names a joint of the fixed type; remove it");
  std::vector<std::string> moving;
  for (const JointDescription& other : description.joints) {
    if (other.motion != Motion::kFixed) moving.push_back(other.name);
  }
  entry.Fail("names no joint of the robot; " + Suggest(entry.key(), moving));
}

MountedRobot MountRobot(const Setting& table, RobotDescription description, Cell& cell,
                        const std::vector<JointLock>& model_locks) {
  MountedRobot robot{table.Require("name").Name(), std::move(description), {}};
  Mounter(table, robot, cell).Run(model_locks);
  return robot;
}

}  // namespace nearmiss
