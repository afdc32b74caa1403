#pragma once

#include <fmt/core.h>
#include <tinyxml2.h>

#include <Eigen/Geometry>
#include <cmath>
#include <string>
#include <vector>

namespace nearmiss {

/// With all its digits.
[[nodiscard]] inline std::string Triple(const Eigen::Vector3d& v) {
  return fmt::format("{} {} {}", v.x() + 0.0, v.y() + 0.0, v.z() + 0.0);
}

/// Right to rounding even at a pitch of 90°, since the roll makes up for whatever the yaw is.
[[nodiscard]] inline Eigen::Vector3d RollPitchYaw(const Eigen::Matrix3d& R) {
  const double yaw = std::atan2(R(1, 0), R(0, 0));
  const Eigen::Matrix3d rest = Eigen::AngleAxisd(-yaw, Eigen::Vector3d::UnitZ()).matrix() * R;
  return {std::atan2(-rest(1, 2), rest(1, 1)), std::atan2(-rest(2, 0), rest(0, 0)), yaw};
}

[[nodiscard]] inline std::vector<tinyxml2::XMLElement*> ChildrenOf(tinyxml2::XMLElement& parent,
                                                                   const char* tag = nullptr) {
  std::vector<tinyxml2::XMLElement*> children;
  for (auto* child = parent.FirstChildElement(tag); child != nullptr;
       child = child->NextSiblingElement(tag)) {
    children.push_back(child);
  }
  return children;
}

using XmlAttributes = std::vector<std::pair<std::string, std::string>>;

inline tinyxml2::XMLElement& AddChild(tinyxml2::XMLElement& parent, const char* tag,
                                      const XmlAttributes& attributes = {}) {
  tinyxml2::XMLElement& child = *parent.InsertNewChildElement(tag);
  for (const auto& [name, value] : attributes) child.SetAttribute(name.c_str(), value.c_str());
  return child;
}

/// The child with this tag, which is added if it is absent.
inline tinyxml2::XMLElement& PartOf(tinyxml2::XMLElement& parent, const char* tag) {
  tinyxml2::XMLElement* child = parent.FirstChildElement(tag);
  return child != nullptr ? *child : AddChild(parent, tag);
}

[[nodiscard]] inline std::string Printed(const tinyxml2::XMLNode& node) {
  tinyxml2::XMLPrinter printer;
  node.Accept(&printer);
  return printer.CStr();
}

/// For a file that was written here, and so is sound. Returns its top element.
inline tinyxml2::XMLElement& ParseWritten(const std::string& text,
                                          tinyxml2::XMLDocument& document) {
  if (document.Parse(text.c_str()) != tinyxml2::XML_SUCCESS)
    throw std::logic_error("the written URDF is no XML");
  return *document.RootElement();
}

/// Empty if the element or the attribute is absent.
[[nodiscard]] inline std::string TextOf(const tinyxml2::XMLElement* element,
                                        const char* attribute) {
  const char* text = element != nullptr ? element->Attribute(attribute) : nullptr;
  return text != nullptr ? text : "";
}

}  // namespace nearmiss
