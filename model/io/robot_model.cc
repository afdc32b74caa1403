#include "model/io/robot_model.h"

#include <fmt/format.h>

#include <limits>

namespace nearmiss {
namespace {

// Metres or radians: files that print five decimals of one pose differ by less.
constexpr double kSamePose = 2e-5;

/// Where a link lies in its rigid root R, and how many links below it.
struct RigidOffset {
  Eigen::Isometry3d X_RL = Eigen::Isometry3d::Identity();
  int depth = 0;
};

RigidOffset OffsetInRigidRoot(const Cell& cell, int link) {
  RigidOffset offset;
  for (const int root = RigidRoot(cell, link); link != root; link = cell.links[link].parent) {
    offset.X_RL = cell.links[link].X_PJ * offset.X_RL;
    ++offset.depth;
  }
  return offset;
}

/// Of this robot, by the number of joints between. Null if no body moves with `link`.
Body* NearestRigidBody(Cell& cell, int robot, int link) {
  Body* nearest = nullptr;
  int fewest = std::numeric_limits<int>::max();
  for (Body& body : cell.bodies) {
    if (body.robot != robot || RigidRoot(cell, body.link) != RigidRoot(cell, link)) continue;
    const int joints = OffsetInRigidRoot(cell, body.link).depth -
                       2 * OffsetInRigidRoot(cell, CommonAncestor(cell, body.link, link)).depth;
    if (joints < fewest) std::tie(nearest, fewest) = std::pair(&body, joints);
  }
  return nearest;
}

/// Follows the model's fixed joints up to a link that the truth has too: its index in the cell, and
/// the pose of `link` in it.
std::pair<int, Eigen::Isometry3d> FindAnchor(const RobotDescription& model, int link,
                                             const MountedRobot& robot) {
  Eigen::Isometry3d X_AL = Eigen::Isometry3d::Identity();
  while (true) {
    const int same = IndexOf(robot.description.links, model.links[link].name);
    if (same != kNone) return {robot.links[same], X_AL};
    if (model.joints.empty()) return {kNone, X_AL};
    const JointDescription& joint = model.JointAbove(link);
    if (joint.motion != Motion::kFixed || joint.parent == kNone) return {kNone, X_AL};
    X_AL = joint.X_PJ * X_AL;
    link = joint.parent;
  }
}

void WarnOfOtherKinematics(const RobotDescription& model, const RobotDescription& truth,
                           Inputs& inputs) {
  for (const JointDescription& joint : model.joints) {
    const int same = IndexOf(truth.joints, joint.name);
    if (same == kNone) continue;
    const JointDescription& real = truth.joints[same];
    if (joint.motion != real.motion || !(joint.axis - real.axis).isZero(kSamePose) ||
        !(joint.X_PJ.matrix() - real.X_PJ.matrix()).isZero(kSamePose)) {
      inputs.Warn(joint.place, fmt::format("the model's joint \"{}\" differs from the robot's; "
                                           "the checker is tested with the robot's",
                                           joint.name));
    }
  }
}

}  // namespace

void AttachModel(const RobotDescription& model, const Place& named_at, const MountedRobot& robot,
                 Cell& cell, Inputs& inputs) {
  const int robot_index = static_cast<int>(cell.robots.size()) - 1;
  WarnOfOtherKinematics(model, robot.description, inputs);
  for (int link = 0; link < std::ssize(model.links); ++link) {
    const LinkDescription& described = model.links[link];
    if (described.shapes.empty()) continue;
    const auto warn = [&](std::string_view problem) {
      inputs.Warn(described.place,
                  fmt::format("the model's link \"{}\" {}", described.name, problem));
    };
    const auto [anchor, X_AL] = FindAnchor(model, link, robot);
    if (anchor == kNone) {
      warn("is not in the robot, so its shapes are left out; " +
           Suggest(described.name, NamesOf(robot.description.links)));
      continue;
    }
    Body* body = NearestRigidBody(cell, robot_index, anchor);
    if (body == nullptr) {
      warn("has no truth and moves with no body, so its shapes are left out");
      continue;
    }
    Eigen::Isometry3d X_BL = X_AL;
    if (body->link != anchor) {
      X_BL = OffsetInRigidRoot(cell, body->link).X_RL.inverse() *
             OffsetInRigidRoot(cell, anchor).X_RL * X_AL;
    }
    if (const std::string owner = body->name.substr(robot.name.size() + 1);
        owner != described.name) {
      warn(fmt::format("has no truth, so its shapes join \"{}\"", owner));
    }
    for (const Shape& shape : described.shapes) {
      body->model.push_back({shape.geometry, X_BL * shape.X_BG});
    }
  }

  std::vector<std::string> invisible;
  for (const Body& body : cell.bodies) {
    if (body.robot == robot_index && body.model.empty()) invisible.push_back(body.name);
  }
  if (!invisible.empty()) {
    inputs.Warn(named_at, fmt::format("the model has no shapes for {}, so the checker is blind "
                                      "there",
                                      fmt::join(invisible, ", ")));
  }
}

}  // namespace nearmiss
