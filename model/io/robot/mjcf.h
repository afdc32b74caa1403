#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/io/robot/mjcf_contacts.h"
#include "model/io/robot/mjcf_document.h"
#include "model/io/robot/robot_description.h"
#include "model/io/robot/srdf.h"

namespace nearmiss {

enum class MjcfUse : std::uint8_t { kCollisionTruth, kVisualTruth, kModel };

/// A geom of the world, a plane, or a body in a tree that has no hinge and no slide.
struct SceneryLink {
  LinkDescription link;
  Eigen::Isometry3d X_WL;  ///< W is the file's world.
};

/// What an MJCF file says beyond its tree of links. Links are known by name.
struct MjcfFacts {
  MjcfDocument document;
  std::map<std::string, ContactLink> links = {};  ///< Without the frames of joints.
  std::map<std::string, SceneryLink> scenery = {};
  std::set<const XmlElement*> scenery_geoms = {};  ///< In the document: those that gave shapes.
  ContactRules contacts = {};
  std::vector<GroupState> keyframes = {};
};

/// The root link is "world". Each body is a link in the body's frame, and so is each plane and each
/// geom of the world, in its body's frame. A joint away from its body's origin, or before another,
/// moves a bare link of its own. The result's `mjcf` is set.
/// @throws InputError for whatever would leave out a requested shape or misplace it.
[[nodiscard]] RobotDescription ReadMjcf(const std::filesystem::path& file, const Place& named_at,
                                        MjcfUse use, Inputs& inputs);

}  // namespace nearmiss
