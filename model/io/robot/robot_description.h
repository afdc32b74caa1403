#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input_error.h"
#include "model/cell/cell.h"

namespace nearmiss {

struct LinkDescription {
  std::string name;
  Place place = {};
  std::vector<Shape> shapes = {};
  bool has_visual = false;
  bool has_collision = false;
  double mass = 0;
  Eigen::Vector3d p_LCom = Eigen::Vector3d::Zero();
  std::optional<InputError> mass_flaw = {};  ///< It matters only under gravity.
  bool has_visual_mesh = false;
};

struct Mimic {
  std::string leader;
  double multiplier = 1;
  double offset = 0;
};

struct JointDescription {
  std::string name;
  Place place = {};
  int parent = kNone;  ///< Into `links`; kNone for the robot's mount.
  int child = 0;
  Eigen::Isometry3d X_PJ = Eigen::Isometry3d::Identity();
  Motion motion = Motion::kFixed;
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();
  double lower = 0;
  double upper = 0;
  std::optional<Mimic> mimic = {};
  std::string held_type = {};  ///< "floating" or "planar" if it is such a joint, taken as fixed.
  bool is_continuous = false;

  /// `X`, a pose of the joint's frame, moved about or along the axis by `value`.
  [[nodiscard]] Eigen::Isometry3d Moved(Eigen::Isometry3d X, double value) const {
    if (motion == Motion::kTurns) X.rotate(Eigen::AngleAxisd(value, axis));
    if (motion == Motion::kSlides) X.translate(value * axis);
    return X;
  }
};

struct DisabledPair {
  std::string link_a;
  std::string link_b;
  std::string reason;
};

struct MjcfFacts;

/// A tree of links as a URDF or MJCF file or a DH table gives it, in document order. Every link is
/// the child of exactly one joint.
struct RobotDescription {
  std::vector<LinkDescription> links;
  std::vector<JointDescription> joints;
  std::vector<DisabledPair> filtered = {};     ///< By Drake's collision filter groups.
  std::shared_ptr<const MjcfFacts> mjcf = {};  ///< Null for any other kind of file.
  /// Each link and mesh file that the URDF marks as convex, for Drake or Tesseract.
  std::vector<std::pair<std::string, std::string>> convex_meshes = {};
  std::string dh_convention = {};  ///< "modified" or "standard"; empty if it is no DH table.

  [[nodiscard]] const JointDescription& JointAbove(int link) const;
  /// The link, and all that hang from it.
  [[nodiscard]] std::vector<int> Subtree(int link) const;
};

inline const JointDescription& RobotDescription::JointAbove(int link) const {
  for (const JointDescription& joint : joints) {
    if (joint.child == link) return joint;
  }
  throw std::logic_error("a link hangs from no joint");
}

inline std::vector<int> RobotDescription::Subtree(int link) const {
  std::vector<int> found;
  for (std::vector<int> open = {link}; !open.empty();) {
    found.push_back(open.back());
    open.pop_back();
    for (const JointDescription& joint : joints) {
      if (joint.parent == found.back()) open.push_back(joint.child);
    }
  }
  return found;
}

}  // namespace nearmiss
