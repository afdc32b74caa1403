#include "model/io/xml.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include "model/io/text.h"

namespace nearmiss {
namespace {

XmlElement Convert(const tinyxml2::XMLElement& source, const std::string& file) {
  XmlElement element{source.Name(), {file, source.GetLineNum()}, {}, {}};
  if (element.tag.starts_with("xacro:")) {
    element.Fail("is a macro, and may stand for geometry; expand the file with xacro first");
  }
  for (const auto* item = source.FirstAttribute(); item != nullptr; item = item->Next()) {
    element.attributes.emplace_back(item->Name(), item->Value());
  }
  for (const auto* child = source.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    element.children.push_back(Convert(*child, file));
  }
  return element;
}

}  // namespace

std::vector<const XmlElement*> XmlElement::All(std::string_view child_tag) const {
  std::vector<const XmlElement*> found;
  for (const XmlElement& child : children) {
    if (child.tag == child_tag) found.push_back(&child);
  }
  return found;
}

const XmlElement* XmlElement::Optional(std::string_view child_tag) const {
  const std::vector<const XmlElement*> found = All(child_tag);
  if (found.size() > 1) found[1]->Fail(fmt::format("appears twice in one <{}>; keep one", tag));
  return found.empty() ? nullptr : found.front();
}

const XmlElement& XmlElement::Only(std::string_view child_tag) const {
  const XmlElement* child = Optional(child_tag);
  if (child == nullptr) Fail(fmt::format("has no <{}>; add one", child_tag));
  return *child;
}

const std::string* XmlElement::Find(std::string_view attribute) const {
  for (const auto& [name, value] : attributes) {
    if (name == attribute) return &value;
  }
  return nullptr;
}

const std::string& XmlElement::Text(std::string_view attribute) const {
  const std::string* value = Find(attribute);
  if (value == nullptr) Fail(fmt::format("has no attribute \"{}\"; add it", attribute));
  return *value;
}

std::vector<double> XmlElement::Numbers(std::string_view attribute) const {
  std::vector<double> numbers;
  std::string_view text = Text(attribute);
  for (std::string_view word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    const std::optional<double> number = ParseNumber(word);
    if (!number) Expected(attribute, "finite numbers with decimal points, separated by spaces");
    numbers.push_back(*number);
  }
  return numbers;
}

double XmlElement::Number(std::string_view attribute, std::optional<double> fallback) const {
  if (fallback && Find(attribute) == nullptr) return *fallback;
  const std::vector<double> numbers = Numbers(attribute);
  if (numbers.size() != 1) Expected(attribute, "one number");
  return numbers.front();
}

Eigen::Vector3d XmlElement::Vector(std::string_view attribute,
                                   const std::optional<Eigen::Vector3d>& fallback) const {
  if (fallback && Find(attribute) == nullptr) return *fallback;
  const std::vector<double> numbers = Numbers(attribute);
  if (numbers.size() != 3) Expected(attribute, "three numbers");
  return {numbers[0], numbers[1], numbers[2]};
}

void XmlElement::Expected(std::string_view attribute, std::string_view what) const {
  Fail(fmt::format("has {}=\"{}\"; expected {}", attribute, Text(attribute), what));
}

void XmlElement::Fail(std::string_view problem) const {
  throw InputError(place, fmt::format("<{}> {}", tag, problem));
}

XmlElement ReadRobotXml(const std::filesystem::path& file, const Place& named_at, Inputs& inputs) {
  const std::string text = inputs.ReadText(file, named_at);
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    throw InputError({file.string(), document.ErrorLineNum()},
                     fmt::format("the XML is malformed ({}); look for an unclosed tag or quote",
                                 document.ErrorName()));
  }
  const tinyxml2::XMLElement* root = document.RootElement();
  if (root == nullptr || std::string_view(root->Name()) != "robot") {
    throw InputError({file.string(), root != nullptr ? root->GetLineNum() : 0},
                     "the top element is not <robot>; expected a URDF or SRDF file");
  }
  if (const tinyxml2::XMLElement* stray = root->NextSiblingElement()) {
    throw InputError({file.string(), stray->GetLineNum()},
                     fmt::format("<{}> stands after </robot>; move it inside", stray->Name()));
  }
  return Convert(*root, file.string());
}

}  // namespace nearmiss
