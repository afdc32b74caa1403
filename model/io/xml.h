#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/io/inputs.h"

namespace nearmiss {

/// An XML element whose readers throw an InputError with its file and line.
struct XmlElement {
  std::string tag;
  Place place;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlElement> children;

  [[nodiscard]] std::vector<const XmlElement*> All(std::string_view child_tag) const;
  /// Null if there is none; an error if there are several.
  [[nodiscard]] const XmlElement* Optional(std::string_view child_tag) const;
  [[nodiscard]] const XmlElement& Only(std::string_view child_tag) const;

  [[nodiscard]] const std::string* Find(std::string_view attribute) const;
  [[nodiscard]] const std::string& Text(std::string_view attribute) const;
  [[nodiscard]] std::vector<double> Numbers(std::string_view attribute) const;
  [[nodiscard]] double Number(std::string_view attribute,
                              std::optional<double> fallback = std::nullopt) const;
  [[nodiscard]] Eigen::Vector3d Vector(std::string_view attribute,
                                       const std::optional<Eigen::Vector3d>& fallback = {}) const;

  [[noreturn]] void Expected(std::string_view attribute, std::string_view what) const;
  [[noreturn]] void Fail(std::string_view problem) const;
};

/// The <robot> element of a URDF or SRDF file. A .xacro file goes through xacro, with these
/// NAME:=VALUE arguments; in any other, a macro is an error.
[[nodiscard]] XmlElement ReadRobotXml(const std::filesystem::path& file, const Place& named_at,
                                      Inputs& inputs,
                                      const std::vector<std::string>& xacro_arguments = {});

/// The top element of any XML file.
[[nodiscard]] XmlElement ReadXml(const std::filesystem::path& file, const Place& named_at,
                                 Inputs& inputs);

}  // namespace nearmiss
