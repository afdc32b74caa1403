#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/setting.h"

// What the files of cuRobo, cuMotion and Lula have in common.

namespace nearmiss {

/// Warns of a name that the model's tree lacks.
void CheckLinkName(const std::string& name, const Setting& where, const ModelDescription& model);

/// One length for every link, or a map of them.
class LinkLengths {
 public:
  LinkLengths(const std::optional<Setting>& setting, const ModelDescription& model);
  [[nodiscard]] double Of(const std::string& link) const;

 private:
  std::map<std::string, double> by_link_;
  double otherwise_ = 0;
};

/// A map from links to their spheres, or Lula's list of such maps.
[[nodiscard]] std::vector<Setting> SphereLists(const Setting& spheres);

/// With their radii as written, which may be negative.
[[nodiscard]] std::vector<Shape> ReadSpheres(const Setting& list);

/// Gives a link its spheres against the world and against the robot's own links. Each kind
/// grows by its buffer, and a sphere that has no size after that is off.
void AddSpheres(LinkDescription world, std::vector<Shape> self, const Buffers& buffers,
                ModelDescription& model);

void AddIgnored(const Setting& parent, std::string_view key, ModelDescription& model);

/// A link that the file adds to the URDF.
struct AddedFrame {
  Setting entry;
  std::string name;
  Setting parent;
  Eigen::Isometry3d X_PL;
};

/// @throws InputError at `where` unless the rotation has length 1.
[[nodiscard]] Eigen::Isometry3d FramePose(const Eigen::Vector3d& xyz,
                                          const Eigen::Quaterniond& rotation, const Setting& where);

/// They may stand in any order. One that has a link's name takes that link's place, as in cuRobo.
void AddFrames(const std::vector<AddedFrame>& frames, ModelDescription& model);

/// The names of `link` and of all links that hang from it.
[[nodiscard]] std::vector<std::string> LinksFrom(const RobotDescription& tree, int link);

/// The tool's robot begins at the link that `base` names, so the spheres of other links are off.
void BeginAt(const Setting& base, ModelDescription& model);

/// Locks each joint that `cspace` leaves out, at its entry in `values` or else as near to zero as
/// its limits allow.
void LockOutside(const Setting& cspace, const std::vector<JointLock>& values,
                 ModelDescription& model);

}  // namespace nearmiss
