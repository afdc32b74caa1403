#include "model/io/xml.h"

#include <fmt/core.h>
#include <tinyxml2.h>

#include "base/child_process.h"
#include "base/text.h"
#include "model/io/other_formats.h"

namespace nearmiss {
namespace {

XmlElement Convert(const tinyxml2::XMLElement& source, const std::string& file) {
  XmlElement element{source.Name(), {file, source.GetLineNum()}, {}, {}};
  if (element.tag.starts_with("xacro:")) {
    element.Fail(
        "is a macro, and may stand for geometry; expand the file with xacro first, or end its name "
        "in .xacro");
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

/// xacro lists its includes with spaces between them and no quotes, though a path may hold spaces
/// too. So each is the longest run of words that names a file.
void RecordIncludes(std::string_view list, const Place& place, Inputs& inputs) {
  constexpr std::ptrdiff_t kLongestPath = 4096;
  for (list = Trim(list); !list.empty(); list = Trim(list)) {
    std::string_view name;
    for (std::string_view rest = list;
         !TakeWord(rest).empty() && rest.begin() - list.begin() < kLongestPath;) {
      const std::string_view words(list.begin(), rest.begin());
      if (std::error_code absent; std::filesystem::is_regular_file(words, absent)) name = words;
    }
    if (name.empty()) {
      inputs.Warn(place, Declared("xacro", {},
                                  fmt::format("xacro lists \"{}\" among its includes, but that is "
                                              "no file, so it is not hashed",
                                              TakeWord(list))));
    } else {
      inputs.Record(name, place);
      list.remove_prefix(name.size());
    }
  }
}

/// Empty if xacro is not installed, and the file does not need it.
std::optional<std::string> ExpandXacro(const std::filesystem::path& file, std::string_view source,
                                       const std::vector<std::string>& arguments, Inputs& inputs) {
  constexpr int kSeconds = 120;
  const Place place{file.string()};
  std::vector<std::string> command = {"xacro", std::filesystem::absolute(file)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::optional<ToolOutput> output = RunTool(command, place, kSeconds, kLargestTextFile);
  if (!output) {
    for (const char* sign : {"<xacro:", "${", "$("}) {
      if (source.find(sign) == std::string_view::npos) continue;
      throw InputError(place,
                       "the file has macros, and xacro is not on the PATH; source your ROS "
                       "workspace or run pip install xacro, or name a file that is expanded");
    }
    return std::nullopt;
  }
  if (!output->succeeded) {
    throw InputError(place, fmt::format("xacro failed ({}); source the workspace that has its "
                                        "packages, and give its arguments in `xacro_args`",
                                        output->err));
  }
  if (!output->err.empty()) inputs.Warn(place, Declared("xacro", {}, "xacro says: " + output->err));
  // The files that it includes are inputs too.
  command.emplace_back("--deps");
  const ToolOutput included =
      RunTool(command, place, kSeconds, kLargestTextFile).value_or(ToolOutput());
  if (!included.succeeded) {
    inputs.Warn(place, Declared("xacro", {},
                                fmt::format("xacro --deps failed ({}), so the files that this one "
                                            "includes are not hashed",
                                            included.err)));
  }
  RecordIncludes(included.out, place, inputs);
  return output->out;
}

XmlElement ParseXml(const std::string& text, const std::string& name, bool wants_robot) {
  if (Trim(text).empty()) throw InputError({name}, "the file is empty; copy or export it again");
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    const Place place{name, document.ErrorLineNum()};
    if (document.ErrorID() == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED)
      throw InputError(place, "elements nest too deep; look for tags that are never closed");
    throw InputError(place,
                     fmt::format("the XML is malformed ({}); {}", document.ErrorName(),
                                 document.ErrorID() == tinyxml2::XML_ERROR_PARSING_DECLARATION
                                     ? "<?xml ... ?> must come first, even before a comment"
                                     : "look for an unclosed tag or quote"));
  }
  const tinyxml2::XMLElement* root = document.RootElement();
  if (wants_robot && (root == nullptr || std::string_view(root->Name()) != "robot")) {
    throw InputError({name, root != nullptr ? root->GetLineNum() : 0},
                     "the top element is not <robot>; expected a URDF or SRDF file");
  }
  if (root == nullptr) throw InputError({name}, "the file has no element; copy it again");
  if (const tinyxml2::XMLElement* misplaced = root->NextSiblingElement()) {
    throw InputError(
        {name, misplaced->GetLineNum()},
        fmt::format("<{}> stands after </{}>; move it inside", misplaced->Name(), root->Name()));
  }
  return Convert(*root, name);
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

XmlElement ReadXml(const std::filesystem::path& file, const Place& named_at, Inputs& inputs) {
  return ParseXml(inputs.ReadText(file, named_at), file.string(), false);
}

XmlElement ReadRobotXml(const std::filesystem::path& file, const Place& named_at, Inputs& inputs,
                        const std::vector<std::string>& xacro_arguments) {
  try {
    std::string text = inputs.ReadText(file, named_at);
    std::string name = file.string();
    if (Lowercase(file.extension().string()) == ".xacro") {
      if (std::optional<std::string> expanded = ExpandXacro(file, text, xacro_arguments, inputs)) {
        text = std::move(*expanded);
        name += " (expanded)";
      }
    }
    return ParseXml(text, name, true);
  } catch (const InputError&) {
    RefuseOtherFormat(file, WantedFile::kRobotXml, inputs);
    throw;
  }
}

}  // namespace nearmiss
