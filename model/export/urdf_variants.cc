#include "model/export/urdf_variants.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <sstream>

#include "base/named.h"
#include "model/export/xml_editing.h"
#include "model/geometry/pose.h"

namespace nearmiss {
namespace {

using tinyxml2::XMLElement;

// In SI units. cuRobo refuses a limit of 0, which in a URDF stands for unknown.
constexpr double kAssumedVelocity = 1;
constexpr double kAssumedEffort = 100;

std::map<std::string, XMLElement*> ChildrenByName(XMLElement& top, const char* tag) {
  std::map<std::string, XMLElement*> elements;
  for (XMLElement* e : ChildrenOf(top, tag)) elements[e->Attribute("name")] = e;
  return elements;
}

template <class Vector>
Vector NumbersOf(const XMLElement* element, const char* attribute, Vector numbers) {
  if (element == nullptr || element->Attribute(attribute) == nullptr) return numbers;
  std::istringstream text(element->Attribute(attribute));
  for (double& number : numbers) text >> number;
  return numbers;
}

void SetNumber(XMLElement& element, const char* attribute, double value) {
  element.SetAttribute(attribute, fmt::format("{}", value + 0.0).c_str());
}

void SetTriple(XMLElement& element, const char* attribute, const Eigen::Vector3d& v) {
  element.SetAttribute(attribute, Triple(v).c_str());
}

Eigen::Matrix3d TurnOf(const XMLElement& joint) {
  const XMLElement* origin = joint.FirstChildElement("origin");
  const Eigen::Vector3d none = Eigen::Vector3d::Zero();
  // A sound origin has at most one of the two.
  return Eigen::Quaterniond(NumbersOf(origin, "quat_xyzw", Eigen::Vector4d(0, 0, 0, 1)))
             .normalized() *
         MakePose(none, NumbersOf(origin, "rpy", none)).linear();
}

void SetTurn(XMLElement& joint, const Eigen::Matrix3d& R) {
  XMLElement& origin = PartOf(joint, "origin");
  origin.DeleteAttribute("quat_xyzw");
  SetTriple(origin, "rpy", RollPitchYaw(R));
}

class CuroboUrdf {
 public:
  CuroboUrdf(const std::string& text, const std::map<std::string, double>& locks)
      : top_(ParseWritten(text, document_)),
        joints_(ChildrenByName(top_, "joint")),
        links_(ChildrenByName(top_, "link")),
        locks_(locks) {
    const std::map<std::string, XMLElement*> joints = joints_;
    for (const auto& [name, joint] : joints) FreeLockedMimic(name, *joint);
    for (const auto& [name, joint] : joints) FollowFirstLeader(name, *joint);
    for (const auto& [name, joint] : joints) Mend(name, *joint);
  }

  [[nodiscard]] std::string Text() const { return Printed(document_); }

  std::map<std::string, std::vector<std::string>> changes;  ///< The joints that each was made to.

 private:
  void FreeLockedMimic(const std::string& name, XMLElement& joint) {
    XMLElement* mimic = joint.FirstChildElement("mimic");
    if (mimic == nullptr || !locks_.contains(name)) return;
    joint.DeleteChild(mimic);
    changes["no mimic, so that it can be locked"].push_back(name);
  }

  void FollowFirstLeader(const std::string& name, XMLElement& joint) {
    XMLElement* mimic = joint.FirstChildElement("mimic");
    if (mimic == nullptr || joint.Attribute("type", "fixed") != nullptr) return;
    const auto leaders_mimic = [&]() -> const XMLElement* {
      const auto leader = joints_.find(mimic->Attribute("joint"));
      if (leader == joints_.end() || leader->second->Attribute("type", "fixed") != nullptr)
        return nullptr;
      return leader->second->FirstChildElement("mimic");
    };
    if (leaders_mimic() != nullptr) changes["a leader that follows no other"].push_back(name);
    while (const XMLElement* inner = leaders_mimic()) {
      const double outer = mimic->DoubleAttribute("multiplier", 1);
      SetNumber(*mimic, "multiplier", outer * inner->DoubleAttribute("multiplier", 1));
      SetNumber(*mimic, "offset",
                outer * inner->DoubleAttribute("offset") + mimic->DoubleAttribute("offset"));
      mimic->SetAttribute("joint", inner->Attribute("joint"));
    }
  }

  void Mend(const std::string& name, XMLElement& joint) {
    if (const XMLElement* origin = joint.FirstChildElement("origin");
        origin != nullptr && origin->Attribute("quat_xyzw") != nullptr) {
      SetTurn(joint, TurnOf(joint));
      changes["rpy in place of quat_xyzw"].push_back(name);
    }
    const std::string type = joint.Attribute("type");
    if (type == "floating" || type == "planar") {
      joint.SetAttribute("type", "fixed");
      changes["the fixed type"].push_back(name);
    } else if (type != "fixed") {
      MendLimit(name, joint);
      MendAxis(name, joint);
    }
  }

  void MendLimit(const std::string& name, XMLElement& joint) {
    XMLElement& limit = PartOf(joint, "limit");
    for (const auto& [key, value] :
         {std::pair("velocity", kAssumedVelocity), std::pair("effort", kAssumedEffort)}) {
      if (limit.DoubleAttribute(key) > 0) continue;
      SetNumber(limit, key, value);
      changes[fmt::format("an assumed {} limit of {}, to be replaced by the real one", key, value)]
          .push_back(name);
    }
    if (joint.Attribute("type", "continuous") != nullptr ||
        (limit.Attribute("lower") != nullptr && limit.Attribute("upper") != nullptr))
      return;
    for (const char* end : {"lower", "upper"}) SetNumber(limit, end, limit.DoubleAttribute(end));
    changes["both ends of its range"].push_back(name);
  }

  void MendAxis(const std::string& name, XMLElement& joint) {
    const Eigen::Vector3d axis =
        NumbersOf(joint.FirstChildElement("axis"), "xyz", Eigen::Vector3d(1, 0, 0));
    const bool is_aligned = (axis.array() != 0).count() == 1;
    const XMLElement* mimic = joint.FirstChildElement("mimic");
    // cuRobo would turn the multiplier's sign for a negative axis, and not the offset's.
    const bool loses_offset =
        axis.sum() < 0 && mimic != nullptr && mimic->DoubleAttribute("offset") != 0;
    if (is_aligned && !loses_offset) {
      if (axis.norm() == 1) return;
      SetTriple(PartOf(joint, "axis"), "xyz", axis.cwiseSign());
      changes["an axis of length 1"].push_back(name);
      return;
    }
    // The joint moves a new frame Z about +z, and the child is turned back from there.
    Eigen::Matrix3d R_JZ;
    R_JZ.col(2) = axis.stableNormalized();
    R_JZ.col(0) = R_JZ.col(2).unitOrthogonal();
    R_JZ.col(1) = R_JZ.col(2).cross(R_JZ.col(0));
    SetTurn(joint, TurnOf(joint) * R_JZ);
    SetTriple(PartOf(joint, "axis"), "xyz", Eigen::Vector3d::UnitZ());
    std::string frame = name + "_axis";
    while (links_.contains(frame) || joints_.contains(frame)) frame += "_";
    links_[frame] = &AddChild(top_, "link", {{"name", frame}});
    XMLElement& back = AddChild(top_, "joint", {{"name", frame}, {"type", "fixed"}});
    joints_[frame] = &back;
    PartOf(back, "parent").SetAttribute("link", frame.c_str());
    PartOf(back, "child").SetAttribute("link", PartOf(joint, "child").Attribute("link"));
    PartOf(joint, "child").SetAttribute("link", frame.c_str());
    SetTurn(back, R_JZ.transpose());
    changes["the axis +z, in a frame of its own"].push_back(name);
  }

  tinyxml2::XMLDocument document_;
  XMLElement& top_;
  std::map<std::string, XMLElement*> joints_;
  std::map<std::string, XMLElement*> links_;
  const std::map<std::string, double>& locks_;
};

bool AreParentAndChild(const RobotExport& robot, const std::string& a, const std::string& b) {
  const std::vector<Link>& links = robot.cell.links;
  const int first = IndexOf(links, robot.name + "/" + a);
  const int second = IndexOf(links, robot.name + "/" + b);
  return links[first].parent == second || links[second].parent == first;
}

}  // namespace

void AddFilterGroups(const RobotExport& robot, UrdfExport& urdf) {
  std::string& text = urdf.files.at(robot.name + ".urdf");
  tinyxml2::XMLDocument written;
  XMLElement& top = ParseWritten(text, written);
  if (!robot.has_filter_groups && top.Attribute("xmlns:drake") == nullptr) return;
  for (const auto& [a, b] : robot.enabled) {
    if (!AreParentAndChild(robot, a, b)) continue;
    urdf.warnings.push_back(fmt::format(
        "Drake skips a parent and its child, and the proof needs {} and {} checked; so {}.urdf has "
        "no filter groups, and is not for Drake",
        a, b, robot.name));
    return;
  }
  if (top.Attribute("xmlns:drake") == nullptr)
    top.SetAttribute("xmlns:drake", "http://drake.mit.edu");
  std::map<std::string, XMLElement*> groups;
  const auto group_of = [&](const std::string& link) {
    XMLElement*& group = groups[link];
    if (group != nullptr) return group;
    group = top.InsertNewChildElement("drake:collision_filter_group");
    // To Drake, a name with two colons would be that of another model's group.
    group->SetAttribute("name", fmt::format("link_{}", groups.size()).c_str());
    PartOf(*group, "drake:member").SetAttribute("link", link.c_str());
    return group;
  };
  for (const SkippedLinks& pair : robot.skipped) {
    XMLElement* ignored =
        group_of(pair.a)->InsertNewChildElement("drake:ignored_collision_filter_group");
    ignored->SetAttribute("name", group_of(pair.b)->Attribute("name"));
  }
  text = Printed(written);
}

std::string AddCuroboUrdf(const RobotExport& robot, UrdfExport& urdf) {
  const CuroboUrdf mended(urdf.files.at(robot.name + ".urdf"), urdf.locks);
  if (mended.changes.empty()) return robot.name + ".urdf";
  std::string file = robot.name + kCuroboUrdfExtension;
  urdf.files[file] = mended.Text();
  const std::string changes = JoinedWith("; ", mended.changes, [](const auto& change) {
    return fmt::format("for {}, {}", fmt::join(change.second, ", "), change.first);
  });
  urdf.warnings.push_back(fmt::format(
      "cuRobo would refuse or misread {0}.urdf, so {0}.yml and {0}.xrdf go with {1}. It "
      "has: {2}",
      robot.name, file, changes));
  return file;
}

}  // namespace nearmiss
