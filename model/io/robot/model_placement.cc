#include "model/io/robot/model_placement.h"

#include <algorithm>
#include <random>

#include "base/named.h"

namespace nearmiss {
namespace {

// Poses are analytic in the joints, so two that differ anywhere differ at nearly every draw.
constexpr int kProbes = 32;

std::vector<Eigen::Isometry3d> PlaceTree(const RobotDescription& tree,
                                         const std::vector<double>& values) {
  std::vector<std::vector<int>> below(tree.links.size() + 1);
  for (int i = 0; i < std::ssize(tree.joints); ++i) below[tree.joints[i].parent + 1].push_back(i);
  std::vector<Eigen::Isometry3d> X_RL(tree.links.size(), Eigen::Isometry3d::Identity());
  for (std::vector<int> open = below[0]; !open.empty();) {
    const JointDescription& joint = tree.joints[open.back()];
    const double value = values[open.back()];
    open.pop_back();
    X_RL[joint.child] =
        joint.Moved(joint.parent == kNone ? joint.X_PJ : X_RL[joint.parent] * joint.X_PJ, value);
    open.insert(open.end(), below[joint.child + 1].begin(), below[joint.child + 1].end());
  }
  return X_RL;
}

/// What the checker takes as the value of the model's joint. Empty if nothing says.
std::optional<Drive> DriveInModel(const JointDescription* joint, const ModelDescription& model,
                                  const MountedRobot& robot) {
  const RobotDescription& truth = robot.description;
  Drive outer;
  const auto through = [&](const Drive& inner) {
    return Drive{inner.joint, outer.multiplier * inner.multiplier,
                 outer.multiplier * inner.offset + outer.offset};
  };
  for (std::size_t depth = 0; depth <= model.tree.joints.size(); ++depth) {
    if (joint->motion == Motion::kFixed) return through({});
    if (const int lock = IndexOf(model.locks, joint->name); lock != kNone) {
      return through({.offset = model.locks[lock].value});
    }
    int same = IndexOf(truth.joints, joint->name);
    const int child = IndexOf(truth.links, model.tree.links[joint->child].name);
    if (same == kNone && child != kNone) {
      same = static_cast<int>(&truth.JointAbove(child) - truth.joints.data());
    }
    const int leader = joint->mimic ? IndexOf(model.tree.joints, joint->mimic->leader) : kNone;
    if (leader == kNone || (same != kNone && robot.drives[same].locked)) {
      if (same == kNone || truth.joints[same].motion == Motion::kFixed) return std::nullopt;
      return through(robot.drives[same]);
    }
    outer = through({kNone, joint->mimic->multiplier, joint->mimic->offset});
    joint = &model.tree.joints[leader];
  }
  return std::nullopt;
}

/// The highest link that the model holds still and the robot has too, in the robot and the model.
std::optional<std::pair<int, int>> CommonBase(const RobotDescription& model,
                                              const RobotDescription& robot) {
  std::vector<int> still = {kNone};
  for (std::size_t next = 0; next < still.size(); ++next) {
    for (const JointDescription& joint : model.joints) {
      if (joint.parent != still[next] || joint.motion != Motion::kFixed) continue;
      const int same = IndexOf(robot.links, model.links[joint.child].name);
      if (same != kNone) return std::pair(same, joint.child);
      still.push_back(joint.child);
    }
  }
  return std::nullopt;
}

double OuterRadius(const Geometry& geometry) {
  return std::visit(
      Overloaded{[](const Sphere&) { return 0.0; },  // Turning it moves nothing.
                 [](const Capsule& capsule) { return capsule.length / 2; },
                 [](const Cylinder& rod) { return std::hypot(rod.radius, rod.length / 2); },
                 [](const Box& box) { return box.size.norm() / 2; },
                 [](const Mesh& mesh) {
                   double radius = 0;
                   for (const auto& p : mesh.data->vertices) radius = std::max(radius, p.norm());
                   return radius;
                 }},
      geometry);
}

}  // namespace

SideBySide::SideBySide(const ModelDescription& model, const MountedRobot& robot, const Cell& cell) {
  const std::vector<std::optional<Drive>> drives = Transformed(
      model.tree.joints,
      [&](const JointDescription& joint) { return DriveInModel(&joint, model, robot); });
  const auto base = CommonBase(model.tree, robot.description);
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same spread each time.
  const auto draw = [&](double lower, double upper) {
    return lower + (upper - lower) * static_cast<double>(random()) / std::minstd_rand::max();
  };
  for (int probe = 0; probe < kProbes; ++probe) {
    const auto q = Transformed(cell.joints, [&](const Joint& j) { return draw(j.lower, j.upper); });
    const auto value_of = [&](const Drive& drive) {
      return drive.offset + (drive.joint == kNone ? 0 : drive.multiplier * q[drive.joint]);
    };
    std::vector<double> values = Transformed(robot.drives, value_of);
    X_RB_.push_back(PlaceTree(robot.description, values));

    values.resize(drives.size());
    for (std::size_t i = 0; i < drives.size(); ++i) {
      const JointDescription& joint = model.tree.joints[i];
      values[i] = drives[i] ? value_of(*drives[i]) : draw(joint.lower, joint.upper);
    }
    std::vector<Eigen::Isometry3d>& X_RL = X_RL_.emplace_back(PlaceTree(model.tree, values));
    if (!base) continue;
    const Eigen::Isometry3d X_RM = X_RB_.back()[base->first] * X_RL[base->second].inverse();
    for (Eigen::Isometry3d& X : X_RL) X = X_RM * X;
  }
}

std::vector<Eigen::Isometry3d> SideBySide::X_BL(int robot_link, int model_link) const {
  std::vector<Eigen::Isometry3d> poses;
  poses.reserve(kProbes);
  for (int probe = 0; probe < kProbes; ++probe) {
    poses.push_back(X_RB_[probe][robot_link].inverse() * X_RL_[probe][model_link]);
  }
  return poses;
}

double ExtentFromOrigin(const std::vector<Shape>& shapes) {
  double most = 0;
  for (const Shape& shape : shapes) {
    double radius = OuterRadius(shape.geometry);
    if (const auto* sphere = std::get_if<Sphere>(&shape.geometry)) radius += sphere->radius;
    if (const auto* capsule = std::get_if<Capsule>(&shape.geometry)) radius += capsule->radius;
    most = std::max(most, shape.X_BG.translation().norm() + radius);
  }
  return most;
}

double Displacement(const std::vector<Shape>& shapes, const Eigen::Isometry3d& X_AL,
                    const Eigen::Isometry3d& X_BL) {
  // The difference of two rotations has two equal singular values, and a third of zero.
  const double turn = (X_AL.linear() - X_BL.linear()).norm() / std::sqrt(2.0);
  double most = 0;
  for (const Shape& shape : shapes) {
    const Eigen::Vector3d p_LG = shape.X_BG.translation();
    most = std::max(most, (X_AL * p_LG - X_BL * p_LG).norm() + turn * OuterRadius(shape.geometry));
  }
  return most;
}

}  // namespace nearmiss
