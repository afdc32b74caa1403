#pragma once

#include <Eigen/Geometry>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/io/xml.h"

namespace nearmiss {

/// An MJCF file as one tree, with its compiler settings and default classes.
class MjcfDocument {
 public:
  /// @throws InputError if the file or one that it includes is not MJCF.
  MjcfDocument(const std::filesystem::path& file, const Place& named_at, Inputs& inputs);

  /// Includes are in place. Every body, joint and mesh has a name, and every asset's file is the
  /// path at which MuJoCo would find it.
  [[nodiscard]] const XmlElement& top() const { return top_; }
  /// The children of all sections with this tag.
  [[nodiscard]] std::vector<const XmlElement*> Items(std::string_view section) const;

  /// The attributes of all <compiler> elements, in which the last word counts.
  [[nodiscard]] const XmlElement& compiler() const { return compiler_; }
  /// The same for <option> and its <flag>.
  [[nodiscard]] const XmlElement& option() const { return option_; }
  [[nodiscard]] bool IsDisabled(std::string_view flag) const;

  /// The element's attributes, over those that its class gives to elements of `kind`.
  [[nodiscard]] XmlElement WithDefaults(const XmlElement& element, const std::string& kind,
                                        const std::string& inherited_class = "main") const;
  /// The class that the element's children inherit.
  [[nodiscard]] std::string ChildClass(const XmlElement& element,
                                       const std::string& inherited_class) const;

  /// The file's unit of angle, in radians.
  [[nodiscard]] double AngleUnit() const;
  /// From `pos` and any of the five ways to give an orientation.
  [[nodiscard]] Eigen::Isometry3d PoseOf(const XmlElement& element) const;

 private:
  using DefaultClass = std::map<std::string, XmlElement>;  ///< By tag.

  void ReadClass(const XmlElement& element, DefaultClass& own);
  [[nodiscard]] const DefaultClass& ClassNamed(const std::string& name,
                                               const XmlElement& user) const;
  [[nodiscard]] Eigen::Matrix3d RotationOf(const XmlElement& element) const;

  XmlElement top_;
  XmlElement compiler_;
  XmlElement option_;
  std::map<std::string, DefaultClass> classes_;
};

/// The attribute's value, which is one of the words of `choices`; the first of them if it is
/// absent.
[[nodiscard]] std::string ChoiceOf(const XmlElement& element, std::string_view attribute,
                                   std::string_view choices);

/// Exactly `count` numbers.
[[nodiscard]] Eigen::VectorXd NumbersOf(const XmlElement& element, std::string_view attribute,
                                        int count);

/// `numbers`, which come from the attribute, scaled to a length of 1.
[[nodiscard]] Eigen::VectorXd DirectionOf(const XmlElement& element, std::string_view attribute,
                                          const Eigen::VectorXd& numbers);

/// MuJoCo's choice among the rotations that take the z axis to this unit vector.
[[nodiscard]] Eigen::Matrix3d TurnZTo(const Eigen::Vector3d& direction);

}  // namespace nearmiss
