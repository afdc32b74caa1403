#include "model/io/robot/urdf_placement.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/suggest.h"
#include "base/text.h"

namespace nearmiss {
namespace {

constexpr std::array<std::string_view, 6> kShapes = {"box",     "sphere", "cylinder",
                                                     "capsule", "mesh",   "drake:capsule"};
constexpr std::array<std::string_view, 7> kExtensions = {"gazebo",
                                                         "mujoco",
                                                         "sensor",
                                                         "ros2_control",
                                                         "transmission",
                                                         "collision_checking",
                                                         "self_collision_checking"};

bool IsShape(const XmlElement& element) { return std::ranges::count(kShapes, element.tag) > 0; }

bool HoldsShape(const XmlElement& element) {
  // Pinocchio's <capsule name="..."/> only points at a cylinder.
  if (element.tag == "capsule" && element.attributes.size() == 1 && element.Find("name") != nullptr)
    return false;
  return IsShape(element) || std::ranges::any_of(element.children, HoldsShape);
}

/// Whether the reader takes a `child` under an element with this tag.
bool IsInPlace(std::string_view tag, const XmlElement& child) {
  if (tag == "robot") return child.tag == "link" || child.tag == "joint";
  if (tag == "link")
    return child.tag == "visual" || child.tag == "collision" || child.tag == "inertial";
  if (tag == "visual" || tag == "collision")
    return child.tag == "origin" || child.tag == "geometry";
  if (tag == "joint") return child.tag == "origin" || child.tag == "axis";
  return tag == "geometry" && IsShape(child);
}

bool HoldsPose(const XmlElement& element) {
  return element.Find("xyz") != nullptr || element.Find("rpy") != nullptr;
}

/// Whether a child of a link, which the reader does not take, was probably meant to be taken.
bool IsMeantForReader(const XmlElement& link, const XmlElement& child, std::string_view geometry) {
  const std::string tag = Lowercase(child.tag);
  for (const std::string_view own : {"link", "joint", "geometry", "origin", "material"}) {
    if (tag == own) return true;
  }
  for (const std::string kind : {"collision", "visual"}) {
    if (!child.All(kind).empty()) return true;
    const bool is_similar = IsNearName(tag, kind);
    // A longer name, such as <self_collision>, is a slip only if it stands in for the real one.
    constexpr std::size_t kMostExtraLetters = 2;
    if (is_similar && tag.size() <= kind.size() + kMostExtraLetters) return true;
    if ((is_similar || tag.find(kind) != std::string::npos) && link.All(geometry).empty()) {
      return true;
    }
  }
  return IsShape(child);
}

}  // namespace

void CheckPlacement(const XmlElement& parent, Inputs& inputs, std::string_view geometry) {
  for (const XmlElement& child : parent.children) {
    if (IsInPlace(parent.tag, child)) {
      if (parent.tag != "link" || child.tag == geometry) CheckPlacement(child, inputs, geometry);
    } else if (std::ranges::count(kExtensions, child.tag) > 0 ||
               (child.tag.find(':') != std::string::npos && !IsShape(child))) {
      if (HoldsShape(child)) {
        inputs.Warn(
            child.place,
            Declared(
                "extension", {child.tag},
                fmt::format(
                    "left out the shape in <{}>, which is not a link's <visual> or <collision>",
                    child.tag)));
      }
    } else if (parent.tag == "link" && !IsMeantForReader(parent, child, geometry)) {
      if (HoldsShape(child) || HoldsPose(child) || !child.All("geometry").empty()) {
        inputs.Warn(
            child.place,
            Declared("extension", {child.tag},
                     fmt::format("left out <{}>, which is not a link's <visual> or <collision>",
                                 child.tag)));
      }
    } else if (HoldsShape(child) || (parent.tag == "link" && !child.All("geometry").empty())) {
      child.Fail(
          fmt::format("puts a shape where it would be lost, under <{}>; expected <link>, "
                      "<collision> or <visual>, "
                      "<geometry>, then the shape",
                      parent.tag));
    } else if (parent.tag != "robot" && HoldsPose(child)) {
      const bool moves_nothing = parent.tag == "link" && child.tag == "origin";
      const std::string problem = fmt::format(
          "gives a pose that counts for nothing under <{}>; expected <origin> under "
          "<joint>, <collision> or <visual>",
          parent.tag);
      if (!moves_nothing) child.Fail(problem);
      inputs.Warn(child.place, Checked("unused-key", {}, "<origin> " + problem));
    }
  }
}

}  // namespace nearmiss
