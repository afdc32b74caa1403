#include "model/export/urdf_repair.h"

#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "model/cell/cell.h"
#include "model/export/xml_editing.h"
#include "model/io/robot/urdfdom.h"

namespace nearmiss {
namespace {

using tinyxml2::XMLElement;

constexpr std::array<std::string_view, 24> kNumericAttributes = {
    "xyz",   "rpy",   "size",   "scale",    "radius",     "length", "rgba",    "value",
    "lower", "upper", "effort", "velocity", "multiplier", "offset", "damping", "friction",
    "ixx",   "ixy",   "ixz",    "iyy",      "iyz",        "izz",    "rising",  "falling"};

/// urdfdom takes neither a tab between numbers nor a space after one, and passes over a quaternion.
void Respell(XMLElement& element) {
  for (const auto* item = element.FirstAttribute(); item != nullptr; item = item->Next()) {
    if (std::ranges::count(kNumericAttributes, item->Name()) == 0) continue;
    std::vector<std::string> words = SplitWords(item->Value());
    if (words.size() == 1 && item->Name() == std::string_view("scale"))
      words.assign(3, std::string(words.front()));
    element.SetAttribute(item->Name(), fmt::to_string(fmt::join(words, " ")).c_str());
  }
  if (const std::vector<std::string> words = SplitWords(TextOf(&element, "quat_xyzw"));
      words.size() == 4) {
    Eigen::Quaterniond turn;
    for (int i = 0; i < 4; ++i) turn.coeffs()[i] = ParseNumber(words[i]).value_or(0);
    element.DeleteAttribute("quat_xyzw");
    element.SetAttribute("rpy", Triple(RollPitchYaw(turn.normalized().matrix())).c_str());
  }
  for (XMLElement* child : ChildrenOf(element)) Respell(*child);
}

void SetIfAbsent(XMLElement& element, const char* attribute, const std::string& value) {
  if (element.Attribute(attribute) == nullptr) element.SetAttribute(attribute, value.c_str());
}

/// Why urdfdom does not get past this child of a link or a joint; empty if it does.
std::string ComplaintAt(const XMLElement& child, bool is_in_link) {
  const std::string xml = Printed(child);
  UrdfdomReading reading = ReadWithUrdfdom(
      fmt::format(R"(<robot name="r"><link name="a"/><link name="b">{}<collision><geometry>)"
                  R"(<sphere radius="1"/></geometry></collision></link><joint name="j" )"
                  R"(type="continuous"><parent link="a"/><child link="b"/>{}</joint></robot>)",
                  is_in_link ? xml : "", is_in_link ? "" : xml));
  return reading.collisions["b"].empty() ? reading.complaint : "";
}

/// The shapes and the kinematics need none of these tags.
void RemoveFlawed(XMLElement& parent, std::initializer_list<const char*> tags,
                  const std::string& robot, std::vector<std::string>& warnings) {
  const bool is_link = parent.Name() == std::string_view("link");
  for (const char* tag : tags) {
    for (XMLElement* child : ChildrenOf(parent, tag)) {
      const std::string complaint = ComplaintAt(*child, is_link);
      if (complaint.empty()) continue;
      warnings.push_back(fmt::format(
          "{}.urdf lacks the <{}> of {} \"{}\", at which MoveIt's urdfdom would {} ({})", robot,
          tag, parent.Name(), TextOf(&parent, "name"),
          is_link ? "drop the link's shapes" : "refuse the file", complaint));
      parent.DeleteChild(child);
    }
  }
}

void RepairLimit(XMLElement& joint) {
  XMLElement* limit = joint.FirstChildElement("limit");
  const std::string type = TextOf(&joint, "type");
  if (limit == nullptr) {
    // Only a mimic can lack its limits here, and its leader's alone should count.
    if (type != "revolute" && type != "prismatic") return;
    limit = joint.InsertNewChildElement("limit");
    limit->SetAttribute("lower", -kLargestJointValue);
    limit->SetAttribute("upper", kLargestJointValue);
  }
  for (const char* attribute : {"effort", "velocity"}) SetIfAbsent(*limit, attribute, "0");
}

}  // namespace

void RepairForUrdfdom(XMLElement& top, const std::string& robot,
                      std::vector<std::string>& warnings) {
  SetIfAbsent(top, "name", robot);
  top.DeleteAttribute("version");  // It knows only 1.0, which is the default.
  std::set<std::string> materials;
  for (XMLElement* material : ChildrenOf(top, "material")) {
    if (!materials.insert(TextOf(material, "name")).second) top.DeleteChild(material);
  }
  for (XMLElement* link : ChildrenOf(top, "link")) {
    Respell(*link);
    for (XMLElement* visual : ChildrenOf(*link, "visual")) {
      for (XMLElement* material : ChildrenOf(*visual, "material"))
        SetIfAbsent(*material, "name", "");
    }
    RemoveFlawed(*link, {"inertial", "visual"}, robot, warnings);
  }
  for (XMLElement* joint : ChildrenOf(top, "joint")) {
    Respell(*joint);
    RepairLimit(*joint);
    RemoveFlawed(*joint, {"dynamics", "calibration", "safety_controller"}, robot, warnings);
  }
}

void CheckWithUrdfdom(XMLElement& top, const std::string& robot,
                      std::vector<std::string>& warnings) {
  UrdfdomReading reading = ReadWithUrdfdom(Printed(top));
  if (!reading.loads) {
    warnings.push_back(fmt::format("MoveIt cannot load {}.urdf, since urdfdom refuses it ({})",
                                   robot, reading.complaint));
    return;
  }
  std::vector<std::string> cut;
  for (XMLElement* link : ChildrenOf(top, "link")) {
    const std::string name = TextOf(link, "name");
    if (reading.collisions[name].size() < ChildrenOf(*link, "collision").size())
      cut.push_back('"' + name + '"');
  }
  if (cut.empty()) return;
  warnings.push_back(
      fmt::format("the proof of {}.urdf does not hold in MoveIt, whose urdfdom drops shapes of {} "
                  "({})",
                  robot, fmt::join(cut, ", "), reading.complaint));
}

}  // namespace nearmiss
