#include "model/io/robot/kinematic_tree.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include <numbers>
#include "base/named.h"
#include "base/quoting.h"

namespace nearmiss {
namespace {

class Mounter {
 public:
  Mounter(const Setting& table, MountedRobot& robot, Cell& cell)
      : table_(table), robot_(robot), joints_(robot.description.joints), cell_(cell) {}

  void Run(const std::vector<JointLock>& model_locks) {
    const auto first_joint = static_cast<int>(cell_.joints.size());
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
    for (int index = first_joint; index < std::ssize(cell_.joints); ++index) {
      if (cell_.joints[index].is_continuous) CoverFollowers(index);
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
      joint.is_continuous = false;
      table_.inputs().Assume(Declared("joint-range", {NameOf(joint)},
                                      fmt::format("{} is judged from {:.6g} to {:.6g} only.",
                                                  NameOf(joint), joint.lower, joint.upper)));
    }
  }

  void ReadLocks() {
    for (const Setting& entry : table_.EntriesOf("locked")) {
      if (const int held = IndexOf(joints_, entry.key());
          held != kNone && !joints_[held].held_type.empty()) {
        if (entry.Quantity(Dimension::kLength, Sign::kAny) != 0) {
          entry.Expected("0, which holds it at its origin; place the robot with `xyz` and `rpy`");
        }
        NoteLock(joints_[held], 0);
        continue;
      }
      const JointDescription& joint = joints_[robot_.FindMovingJoint(entry)];
      const double value = entry.Quantity(DimensionOf(joint.motion), Sign::kAny);
      if (value < joint.lower || value > joint.upper) {
        entry.Warn(Declared("locked-joint", {},
                            fmt::format("is {}, outside the joint's limits [{}, {}]", value,
                                        joint.lower, joint.upper)));
      }
      drives_[&joint] = {.offset = value, .locked = true};
      NoteLock(joint, value);
      if (joint.lower < joint.upper) CheckLimitsOfLocked(entry, value);
    }
  }

  [[nodiscard]] std::string NameOf(const JointDescription& joint) const {
    return robot_.name + "/" + joint.name;
  }

  void NoteLock(const JointDescription& joint, double value) const {
    table_.inputs().Assume(Declared("locked-joint", {NameOf(joint)},
                                    fmt::format("{} is locked at {:.6g}.", NameOf(joint), value)));
  }

  void CheckLimitsOfLocked(const Setting& lock, double value) const {
    const std::optional<Setting> all = table_.Find("limits");
    const std::optional<Setting> limits = all ? all->Find(lock.key()) : std::nullopt;
    if (!limits) return;
    // Only a setting from outside the files has no line, and that is the later word.
    if (lock.place().line == 0 && limits->place().line > 0) {
      return limits->Warn(Declared("locked-joint", {}, "does nothing, since the joint is locked"));
    }
    limits->Warn(Open("locked-joint", {},
                      "gives a range to a joint that is locked, so the range is not judged.",
                      "Remove the lock or, if the joint does stand still, the range.",
                      fmt::format("limits.{0} = [{1}, {1}]", TomlQuoted(lock.key()), value)));
  }

  /// Widens a continuous joint's range until its geared followers have taken all their poses.
  void CoverFollowers(int index) {
    Joint& leader = cell_.joints[index];
    // Enough for any gear with up to this many teeth on its larger wheel.
    constexpr int kMostTurns = 1000;
    constexpr double kWhole = 1e-9;
    std::vector<double> ratios;
    bool is_periodic = true;
    bool is_limited = false;
    double lower = leader.lower;
    double upper = leader.upper;
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      const Drive& drive = robot_.drives[i];
      const JointDescription& follower = joints_[i];
      if (drive.joint != index || !follower.mimic || drive.multiplier == 0) continue;
      ratios.push_back(drive.multiplier);
      is_periodic = is_periodic && follower.motion == Motion::kTurns;
      if (follower.is_continuous || follower.lower == follower.upper) continue;
      is_limited = true;
      for (const double limit : {follower.lower, follower.upper}) {
        lower = std::min(lower, (limit - drive.offset) / drive.multiplier);
        upper = std::max(upper, (limit - drive.offset) / drive.multiplier);
      }
    }
    for (int turns = 1; is_periodic && turns <= kMostTurns; ++turns) {
      if (is_limited && 2 * std::numbers::pi * turns > upper - lower) break;
      if (std::ranges::all_of(ratios, [&](double ratio) {
            return std::abs(std::remainder(ratio * turns, 1)) < kWhole;
          })) {
        leader.upper = std::numbers::pi * turns;
        leader.lower = -leader.upper;
        return;
      }
    }
    if (is_limited && std::max(-lower, upper) <= kLargestJointValue) {
      std::tie(leader.lower, leader.upper) = std::pair(lower, upper);
      leader.is_continuous = false;
      return;
    }
    table_.inputs().Warn(table_.place(),
                         Open("joint-range", {leader.name},
                              fmt::format("the continuous joint {} is judged over one turn, but "
                                          "its followers do not repeat after that.",
                                          leader.name),
                              "Give the range that it really has, in the robot's table.",
                              fmt::format(R"(limits.{} = ["? rad", "? rad"])",
                                          TomlQuoted(leader.name.substr(robot_.name.size() + 1)))));
  }

  void Adopt(const JointLock& lock) {
    const int index = IndexOf(joints_, lock.name);
    const std::optional<Setting> limits = table_.Find("limits");
    if (index == kNone || !IsFree(joints_[index]) || (limits && limits->Find(lock.name))) return;
    drives_[&joints_[index]] = {.offset = lock.value, .locked = true};
    table_.inputs().Warn(
        lock.place,
        Declared("locked-joint", {robot_.name + "/" + lock.name},
                 fmt::format("the model locks \"{}\" at {}, so the robot is judged there "
                             "only; if the real joint moves, name it in the robot's `limits`",
                             lock.name, lock.value)));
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
      throw InputError(joint.place, fmt::format("joint \"{}\" has no limits within ±{}; give the "
                                                "range to sample in the robot's `limits`",
                                                joint.name, kLargestJointValue));
    }
    drives_[&joint] = {.joint = static_cast<int>(cell_.joints.size())};
    cell_.joints.push_back(
        {NameOf(joint), joint.motion, joint.lower, joint.upper, joint.is_continuous});
  }

  [[nodiscard]] Drive DriveOf(const JointDescription& joint, std::size_t depth = 0) const {
    if (const auto known = drives_.find(&joint); known != drives_.end()) return known->second;
    if (!joint.mimic) return {};
    const Mimic& mimic = *joint.mimic;
    const int leader = IndexOf(joints_, mimic.leader);
    if (leader == kNone) {
      throw InputError(joint.place,
                       fmt::format("joint \"{}\" mimics \"{}\", which the robot lacks; {}",
                                   joint.name, mimic.leader, Suggest(mimic.leader, joints_)));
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
    } else {
      link.X_PJ = joint.Moved(link.X_PJ, drive.offset);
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
                           Suggest(link_name, description.links)));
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
  entry.Fail("names no joint of the robot; " + Suggest(entry.key(), MovingJointNames()));
}

std::vector<std::string> MountedRobot::MovingJointNames() const {
  const auto moves = [](const JointDescription& joint) { return joint.motion != Motion::kFixed; };
  return NamesOf(Filtered(description.joints, moves));
}

MountedRobot MountRobot(const Setting& table, RobotDescription description, Cell& cell,
                        const std::vector<JointLock>& model_locks) {
  MountedRobot robot{table.Require("name").Name(), std::move(description), {}};
  Mounter(table, robot, cell).Run(model_locks);
  return robot;
}

}  // namespace nearmiss
