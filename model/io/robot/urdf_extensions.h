#pragma once

#include "model/io/robot/model_description.h"
#include "model/io/xml.h"

namespace nearmiss {

/// The pairs of links that Drake skips, if the file has collision filter groups.
[[nodiscard]] std::vector<DisabledPair> ReadFilterGroups(const XmlElement& top,
                                                         const RobotDescription& robot,
                                                         Inputs& inputs);

/// Each link and mesh file that Drake or Tesseract is told to take as convex. The links' shapes
/// must be those of the collision elements.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> ReadConvexMeshes(
    const XmlElement& top, const RobotDescription& robot);

/// Whether the link's <collision_checking> makes a capsule of this cylinder, as Pinocchio reads it.
[[nodiscard]] bool IsNamedCapsule(const XmlElement& link, const XmlElement& collision);

/// Whether the link is a NAME_sc that is fixed to NAME and has no visual. Franka's hold the
/// capsules for self-collision, and are no part of the real robot.
[[nodiscard]] bool IsSelfCollisionLink(const RobotDescription& robot, int link);
[[nodiscard]] bool HasSelfCollisionLinks(const RobotDescription& robot);

/// The model in a URDF's collision elements: those of its NAME_sc links alone, if it has any. A
/// cylinder with a sphere on each end becomes the capsule that they make, if `joins_capsules`.
[[nodiscard]] ModelDescription ModelFromUrdf(RobotDescription urdf, bool joins_capsules = true);

/// An SRDF that switches NAME_sc links off by default is MoveIt's, which checks the real links
/// against the world with their own shapes.
void RestoreRealLinks(const std::vector<std::string>& off_by_default, ModelDescription& model);

}  // namespace nearmiss
