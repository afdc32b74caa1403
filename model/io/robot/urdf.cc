#include "model/io/robot/urdf.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "base/named.h"
#include "base/text.h"
#include "model/geometry/pose.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/plausibility.h"
#include "model/io/robot/packages.h"
#include "model/io/robot/urdf_extensions.h"
#include "model/io/robot/urdf_placement.h"
#include "model/io/xml.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

Eigen::Isometry3d ReadOrigin(const XmlElement& parent) {
  const XmlElement* origin = parent.Optional("origin");
  if (origin == nullptr) return Eigen::Isometry3d::Identity();
  for (const auto& [name, value] : origin->attributes) {
    if (name != "xyz" && name != "rpy" && name != "quat_xyzw" && !name.starts_with("xmlns")) {
      origin->Fail(fmt::format("has the unknown attribute \"{}\"; give xyz and rpy only", name));
    }
  }
  const Eigen::Vector3d xyz = origin->Vector("xyz", Eigen::Vector3d::Zero());
  if (xyz.norm() > kLargestLength) {
    origin->Expected("xyz", fmt::format("at most {} m", kLargestLength));
  }
  if (origin->Find("quat_xyzw") == nullptr) {
    return MakePose(xyz, origin->Vector("rpy", Eigen::Vector3d::Zero()));
  }
  if (origin->Find("rpy") != nullptr) origin->Fail("has both rpy and quat_xyzw; keep one");
  const std::vector<double> q = origin->Numbers("quat_xyzw");
  const auto pose =
      q.size() == 4 ? MakePose(xyz, Eigen::Quaterniond(q[3], q[0], q[1], q[2])) : std::nullopt;
  if (!pose) origin->Expected("quat_xyzw", "a quaternion of length 1");
  return *pose;
}

/// Looks at the `rpy` of an element that has been read.
void WarnOfDegrees(const XmlElement& parent, Inputs& inputs) {
  const XmlElement* origin = parent.Optional("origin");
  if (origin == nullptr || origin->Find("rpy") == nullptr) return;
  if (std::ranges::any_of(origin->Numbers("rpy"), LooksLikeDegrees)) {
    inputs.Warn(origin->place,
                Declared("units", {},
                         fmt::format("rpy=\"{}\" looks like degrees, but URDF takes radians; "
                                     "if it is, convert it",
                                     origin->Text("rpy"))));
  }
}

/// With slashes for Windows's backslashes, and characters for a URL's escapes, such as %20.
std::string PlainSpelling(std::string_view name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    unsigned char code = 0;
    const char* const digits = name.data() + i + 1;
    if (name[i] == '%' && i + 2 < name.size() &&
        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code != 0) {
      plain += static_cast<char>(code);
      i += 2;
    } else {
      plain += name[i] == '\\' ? '/' : name[i];
    }
  }
  return plain;
}

}  // namespace

fs::path ResolveMesh(const XmlElement& mesh, const UrdfRequest& request, const Inputs& inputs) {
  const std::string_view name = Trim(mesh.Text("filename"));
  const std::size_t scheme_end = name.find("://");
  const bool has_scheme = scheme_end != std::string_view::npos;
  const std::string_view scheme = has_scheme ? name.substr(0, scheme_end) : "file";
  const std::string written(name.substr(has_scheme ? scheme_end + 3 : 0));
  std::string rest = written;
  if (scheme == "package") rest.erase(0, rest.find_first_not_of('/'));  // As in package:///NAME.
  if ((scheme != "package" && scheme != "file") || rest.empty()) {
    mesh.Expected("filename", "a path, or a file:// or package:// address");
  }
  for (const std::string& spelling : {rest, PlainSpelling(rest), written}) {
    const std::optional<fs::path> file =
        scheme == "file" ? request.file.parent_path() / spelling
                         : FindInPackage(spelling, request.file, request.packages, inputs);
    if (file && inputs.Exists(*file)) return inputs.Reachable(*file);
  }
  // Where only the file is missing, reading it says so.
  const fs::path path = PlainSpelling(rest);
  if (scheme == "file") return request.file.parent_path() / path;
  if (path.has_parent_path()) {
    const auto folder = FindInPackage(path.parent_path(), request.file, request.packages, inputs);
    if (folder) return *folder / path.filename();
  }
  mesh.Fail(
      fmt::format("names \"{}\", which is under none of the package roots; add the folder "
                  "that holds \"{}\" to the robot's `packages`, or to ROS_PACKAGE_PATH",
                  name, path.begin()->string()));
}

namespace {

double ReadSize(const XmlElement& shape, std::string_view attribute) {
  const double size = shape.Number(attribute);
  if (size < 0 || size > kLargestLength) {
    shape.Expected(attribute, fmt::format("a length from 0 to {} m", kLargestLength));
  }
  return size;
}

Geometry ReadGeometry(const XmlElement& geometry, const UrdfRequest& request, Inputs& inputs) {
  if (geometry.children.size() != 1) {
    geometry.Fail(
        fmt::format("holds {} shapes; give each <geometry> exactly one", geometry.children.size()));
  }
  const XmlElement& shape = geometry.children.front();
  if (shape.tag == "sphere") return Sphere{ReadSize(shape, "radius")};
  if (shape.tag == "cylinder") {
    return Cylinder{ReadSize(shape, "radius"), ReadSize(shape, "length")};
  }
  if (shape.tag == "capsule" || shape.tag == "drake:capsule") {
    return Capsule{ReadSize(shape, "radius"), ReadSize(shape, "length")};
  }
  if (shape.tag == "box") {
    const Eigen::Vector3d size = shape.Vector("size");
    if (size.minCoeff() < 0 || size.maxCoeff() > kLargestLength) {
      shape.Expected("size", fmt::format("lengths from 0 to {} m", kLargestLength));
    }
    return Box{size};
  }
  if (shape.tag != "mesh") {
    shape.Fail("is an unknown shape; expected box, cylinder, sphere, capsule or mesh");
  }
  const bool is_uniform = shape.Find("scale") != nullptr && shape.Numbers("scale").size() == 1;
  const Eigen::Vector3d scale = is_uniform ? Eigen::Vector3d::Constant(shape.Number("scale"))
                                           : shape.Vector("scale", Eigen::Vector3d::Ones());
  return LoadMesh(ResolveMesh(shape, request, inputs), scale, shape.place, inputs,
                  request.cad_tolerance);
}

void ReadMass(const XmlElement& element, LinkDescription& link) {
  try {
    if (const XmlElement* inertial = element.Optional("inertial")) {
      link.p_LCom = ReadOrigin(*inertial).translation();
      link.mass = inertial->Only("mass").Number("value");
      if (link.mass < 0) inertial->Only("mass").Expected("value", "a mass >= 0");
    }
  } catch (const InputError& flaw) {
    link.mass_flaw = flaw;
  }
}

LinkDescription ReadLink(const XmlElement& element, const UrdfRequest& request, Inputs& inputs) {
  LinkDescription link{element.Text("name"), element.place};
  link.has_visual = !element.All("visual").empty();
  for (const XmlElement* visual : element.All("visual")) {
    for (const XmlElement* geometry : visual->All("geometry"))
      link.has_visual_mesh |= !geometry->All("mesh").empty();
  }
  link.has_collision = !element.All("collision").empty();
  for (const XmlElement* shape_element : element.All(request.geometry)) {
    Geometry geometry = ReadGeometry(shape_element->Only("geometry"), request, inputs);
    if (const auto* cylinder = std::get_if<Cylinder>(&geometry);
        cylinder != nullptr && shape_element->tag == "collision" &&
        IsNamedCapsule(element, *shape_element)) {
      geometry = Capsule{cylinder->radius, cylinder->length};
    }
    link.shapes.push_back({std::move(geometry), ReadOrigin(*shape_element)});
    CheckShapeCount(link.shapes.size(), shape_element->place);
    WarnOfDegrees(*shape_element, inputs);
  }
  ReadMass(element, link);
  return link;
}

int ReadLinkReference(const XmlElement& reference, const RobotDescription& robot) {
  const std::string& name = reference.Text("link");
  const int link = IndexOf(robot.links, name);
  if (link == kNone) {
    reference.Fail(fmt::format("names the link \"{}\", which the file lacks; {}", name,
                               Suggest(name, robot.links)));
  }
  return link;
}

void ReadLimits(const XmlElement& element, JointDescription& joint) {
  const XmlElement& limit = element.Only("limit");
  if (limit.Find("lower") == nullptr && limit.Find("upper") == nullptr && !joint.mimic) {
    limit.Fail("has neither lower nor upper, so the joint would never move; add them");
  }
  joint.lower = limit.Number("lower", 0);
  joint.upper = limit.Number("upper", 0);
  if (joint.lower > joint.upper) {
    limit.Fail(fmt::format("has lower {} above upper {}; swap them", joint.lower, joint.upper));
  }
}

JointDescription ReadJoint(const XmlElement& element, const RobotDescription& robot) {
  JointDescription joint{element.Text("name"), element.place,
                         ReadLinkReference(element.Only("parent"), robot),
                         ReadLinkReference(element.Only("child"), robot), ReadOrigin(element)};
  const std::string& type = element.Text("type");
  if (type == "fixed") return joint;
  if (type == "floating" || type == "planar") {
    joint.held_type = type;
    return joint;
  }
  if (type != "revolute" && type != "continuous" && type != "prismatic") {
    element.Expected(
        "type", "revolute, continuous, prismatic or fixed or, at the root, floating or planar");
  }
  joint.motion = type == "prismatic" ? Motion::kSlides : Motion::kTurns;
  joint.axis = Eigen::Vector3d::UnitX();
  if (const XmlElement* axis = element.Optional("axis")) {
    joint.axis = axis->Vector("xyz", joint.axis).stableNormalized();
    if (joint.axis.isZero()) axis->Expected("xyz", "a direction that is not zero");
  }
  if (const XmlElement* mimic = element.Optional("mimic")) {
    joint.mimic = {mimic->Text("joint"), mimic->Number("multiplier", 1),
                   mimic->Number("offset", 0)};
  }
  if (type == "continuous") {
    joint.lower = -std::numbers::pi;
    joint.upper = std::numbers::pi;
    joint.is_continuous = true;
  } else if (!joint.mimic || element.Optional("limit") != nullptr) {
    ReadLimits(element, joint);
  }
  return joint;
}

/// Checks that the links form one tree, and hangs its root from the mount.
void AddMount(const XmlElement& top, RobotDescription& robot) {
  std::vector<const JointDescription*> above(robot.links.size());
  for (const JointDescription& joint : robot.joints) {
    if (above[joint.child] != nullptr) {
      throw InputError(joint.place,
                       fmt::format("link \"{}\" already hangs from joint \"{}\"; a "
                                   "robot must be a tree",
                                   robot.links[joint.child].name, above[joint.child]->name));
    }
    above[joint.child] = &joint;
  }
  int root = kNone;
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const LinkDescription& described = robot.links[link];
    std::size_t depth = 0;
    for (int at = link; above[at] != nullptr; at = above[at]->parent) {
      if (++depth > robot.links.size()) {
        throw InputError(above[at]->place, "this joint closes a loop; a robot must be a tree");
      }
    }
    if (depth == 0 && root != kNone) {
      throw InputError(described.place,
                       fmt::format("neither link \"{}\" nor \"{}\" hangs from a joint; join them",
                                   described.name, robot.links[root].name));
    }
    if (depth == 0) root = link;
  }
  if (root == kNone) top.Fail("has no links; expected a URDF file");
  robot.joints.push_back({.name = "", .place = top.place, .child = root});
}

/// Below a moving joint, holding one still would hide motion within the robot.
void CheckHeldJoints(const RobotDescription& robot) {
  for (const JointDescription& joint : robot.joints) {
    if (joint.held_type.empty()) continue;
    for (int link = joint.parent; link != kNone; link = robot.JointAbove(link).parent) {
      if (robot.JointAbove(link).motion == Motion::kFixed) continue;
      throw InputError(joint.place,
                       fmt::format("joint \"{}\" is {}, and hangs below the moving joint \"{}\"; "
                                   "replace it by prismatic and revolute joints with limits",
                                   joint.name, joint.held_type, robot.JointAbove(link).name));
    }
    for (const JointDescription& other : robot.joints) {
      if (!other.mimic || other.mimic->leader != joint.name) continue;
      throw InputError(other.place, fmt::format("joint \"{}\" mimics a {} joint, which has no one "
                                                "value; remove the <mimic>",
                                                other.name, joint.held_type));
    }
  }
}

}  // namespace

RobotDescription ReadUrdf(const UrdfRequest& request, Inputs& inputs) {
  return ReadUrdf(ReadRobotXml(request.file, request.named_at, inputs, request.xacro_arguments),
                  request, inputs);
}

RobotDescription ReadUrdf(const XmlElement& top, const UrdfRequest& request, Inputs& inputs) {
  CheckLinkCount(std::max(top.All("link").size(), top.All("joint").size()), top.place);
  CheckPlacement(top, inputs, request.geometry);
  RobotDescription robot;
  for (const XmlElement* link : top.All("link")) {
    if (IndexOf(robot.links, link->Text("name")) != kNone) link->Expected("name", "a new name");
    robot.links.push_back(ReadLink(*link, request, inputs));
  }
  for (const XmlElement* joint : top.All("joint")) {
    if (IndexOf(robot.joints, joint->Text("name")) != kNone) joint->Expected("name", "a new name");
    const JointDescription& read = robot.joints.emplace_back(ReadJoint(*joint, robot));
    WarnOfDegrees(*joint, inputs);
    if (read.motion == Motion::kTurns && LooksLikeDegrees(std::max(-read.lower, read.upper))) {
      inputs.Warn(read.place,
                  Declared("units", {read.name},
                           fmt::format("joint \"{}\" has the limits [{}, {}], which look like "
                                       "degrees, but URDF takes radians; if they are, convert "
                                       "them, or give the robot `limits` in \"deg\"",
                                       read.name, read.lower, read.upper)));
    }
  }
  AddMount(top, robot);
  CheckHeldJoints(robot);
  robot.filtered = ReadFilterGroups(top, robot, inputs);
  if (request.geometry == "collision") robot.convex_meshes = ReadConvexMeshes(top, robot);
  return robot;
}

}  // namespace nearmiss
