#include "model/io/robot/mjcf_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

#include "base/suggest.h"
#include "base/text.h"
#include "base/transformed.h"
#include "model/cell/cell.h"
#include "model/io/other_formats.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

// MuJoCo takes any of these before a `quat`, even from a default class.
constexpr std::array<std::string_view, 4> kOtherOrientations = {"axisangle", "xyaxes", "zaxis",
                                                                "euler"};

/// MuJoCo refuses an attribute that it does not know, and a misspelt one would move a shape.
void CheckAttributes(const XmlElement& element) {
  const std::string pose = " pos quat axisangle xyaxes zaxis euler";
  static const std::map<std::string, std::vector<std::string>> kKnown = {
      {"worldbody", {}},
      {"compiler",
       SplitWords("alignfree angle assetdir autolimits balanceinertia boundinertia boundmass "
                  "conflict convexhull coordinate discardvisual eulerseq exactmeshinertia fitaabb "
                  "fusestatic inertiafromgeom inertiagrouprange meshdir saveinertial settotalmass "
                  "strippath texturedir usethread")},
      {"body", SplitWords("childclass gravcomp mocap name simple sleep user" + pose)},
      {"frame", SplitWords("childclass name" + pose)},
      {"joint",
       SplitWords("actuatorfrclimited actuatorfrcrange actuatorgravcomp armature axis class "
                  "damping frictionloss group limited margin name pos range ref solimpfriction "
                  "solimplimit solreffriction solreflimit springdamper springref stiffness type "
                  "user")},
      {"equality joint", SplitWords("active class joint1 joint2 name polycoef solimp solref")},
      {"geom", SplitWords("adhesion class conaffinity condim contype density fitscale fluidcoef "
                          "fluidshape friction fromto gap group hfield margin mass material mesh "
                          "name priority rgba shellinertia size solimp solmix solref surfacevel "
                          "type user" +
                          pose)},
      {"mesh", SplitWords("builtin class content_type face file inertia material maxhullvert name "
                          "normal params refpos refquat scale smoothnormal texcoord vertex")}};
  const bool is_equality = element.tag == "joint" && element.Find("joint1") != nullptr;
  if (const auto known = kKnown.find(is_equality ? "equality joint" : element.tag);
      known != kKnown.end()) {
    for (const auto& [name, value] : element.attributes) {
      if (std::ranges::count(known->second, name) > 0) continue;
      element.Fail(fmt::format("has the unknown attribute \"{}\"; {}", name,
                               known->second.empty() ? "remove it" : Suggest(name, known->second)));
    }
  }
  const auto has = [&](std::string_view name) { return element.Find(name) != nullptr; };
  if (std::ranges::count_if(kOtherOrientations, has) + (has("quat") ? 1 : 0) > 1)
    element.Fail("has several orientations; keep one");
  // A tendon's <joint> and <geom> only point at others.
  if (element.tag != "tendon") std::ranges::for_each(element.children, CheckAttributes);
}

void OverlayAttributes(const XmlElement& newer, XmlElement& older) {
  const auto is_orientation = [](const auto& attribute) {
    return std::ranges::count(kOtherOrientations, attribute.first) > 0;
  };
  if (std::ranges::any_of(newer.attributes, is_orientation))
    std::erase_if(older.attributes, is_orientation);
  for (auto [name, value] : newer.attributes) {
    if (const std::string* before = older.Find(name); before != nullptr && name == "size") {
      const std::vector<std::string> words = SplitWords(*before);
      for (std::size_t i = SplitWords(value).size(); i < words.size(); ++i) value += " " + words[i];
    }
    std::erase_if(older.attributes, [&key = name](const auto& old) { return old.first == key; });
    older.attributes.emplace_back(name, value);
  }
  older.tag = newer.tag;
  older.place = newer.place;
}

void PutIncludesInPlace(XmlElement& parent, const fs::path& folder, int depth,
                        std::set<std::string>& included, Inputs& inputs) {
  if (depth > 4 * kDeepestNesting) parent.Fail("nests too deep, counting the included files");
  std::vector<XmlElement> children;
  for (XmlElement& child : parent.children) {
    if (child.tag != "include") {
      PutIncludesInPlace(child, folder, depth + 1, included, inputs);
      children.push_back(std::move(child));
      continue;
    }
    if (!child.children.empty()) child.Fail("has children; move them out of it");
    fs::path file = folder / child.Text("file");
    if (!inputs.Exists(file)) file = fs::path(child.place.file).parent_path() / child.Text("file");
    if (!included.insert(inputs.Relative(file)).second)
      child.Expected("file", "a file that is not included already");
    XmlElement other = ReadXml(inputs.Reachable(file), child.place, inputs);
    PutIncludesInPlace(other, folder, depth + 1, included, inputs);
    std::ranges::move(other.children, std::back_inserter(children));
  }
  parent.children = std::move(children);
}

/// The children of a body, through any frames.
void CollectMembers(XmlElement& parent, std::vector<XmlElement*>& members) {
  for (XmlElement& child : parent.children) {
    if (child.tag == "frame") {
      CollectMembers(child, members);
    } else {
      members.push_back(&child);
    }
  }
}

/// In the order of MuJoCo's ids.
void CollectTree(XmlElement& parent, std::vector<XmlElement*>& bodies,
                 std::vector<XmlElement*>& joints) {
  std::vector<XmlElement*> members;
  CollectMembers(parent, members);
  for (XmlElement* member : members) {
    if (member->tag == "joint" || member->tag == "freejoint") joints.push_back(member);
  }
  for (XmlElement* member : members) {
    if (member->tag != "body") continue;
    bodies.push_back(member);
    CollectTree(*member, bodies, joints);
  }
}

/// One without a name is called after its id.
void NameAll(const std::vector<XmlElement*>& elements, const char* stem, int first_id,
             std::set<std::string> taken) {
  for (XmlElement* element : elements) {
    std::erase(element->attributes, std::pair<std::string, std::string>("name", ""));
    const std::string* name = element->Find("name");
    if (name != nullptr && !taken.insert(*name).second) element->Expected("name", "a new name");
  }
  for (int i = 0; i < std::ssize(elements); ++i) {
    if (elements[i]->Find("name") != nullptr) continue;
    std::string name = fmt::format("{}{}", stem, first_id + i);
    while (!taken.insert(name).second) name += "_";
    elements[i]->attributes.emplace_back("name", name);
  }
}

void LocateAsset(XmlElement& asset, const XmlElement& compiler, const fs::path& folder,
                 const Inputs& inputs) {
  const std::string* own = compiler.Find(asset.tag == "texture" ? "texturedir" : "meshdir");
  const fs::path assets = own != nullptr && asset.tag != "model" ? folder / *own : folder;
  const fs::path beside = fs::path(asset.place.file).parent_path();
  std::string stem;
  for (auto& [name, value] : asset.attributes) {
    if (!name.starts_with("file")) continue;
    std::ranges::replace(value, '\\', '/');
    const bool strips = ChoiceOf(compiler, "strippath", "false true") == "true";
    const fs::path written = strips ? fs::path(value).filename() : fs::path(value);
    if (name == "file") stem = written.stem().string();
    fs::path file = assets / written;
    if (!inputs.Exists(file) && beside != folder && inputs.Exists(beside / written))
      file = beside / written;
    value = inputs.Reachable(file).string();
  }
  if (asset.tag == "mesh" && asset.Find("name") == nullptr)
    asset.attributes.emplace_back("name", stem);
}

}  // namespace

MjcfDocument::MjcfDocument(const fs::path& file, const Place& named_at, Inputs& inputs) {
  try {
    top_ = ReadXml(file, named_at, inputs);
    if (top_.tag != "mujoco") top_.Fail("is the top element; expected <mujoco>, of an MJCF file");
  } catch (const InputError&) {
    RefuseOtherFormat(file, WantedFile::kMjcf, inputs);
    throw;
  }
  std::set<std::string> included = {inputs.Relative(file)};
  PutIncludesInPlace(top_, file.parent_path(), 0, included, inputs);
  CheckAttributes(top_);

  const std::vector<std::string> sections = SplitWords(
      "actuator asset compiler contact custom default deformable equality extension keyframe "
      "option sensor size statistic tendon visual worldbody");
  std::vector<XmlElement*> bodies;
  std::vector<XmlElement*> joints;
  classes_["main"];
  for (XmlElement& section : top_.children) {
    if (std::ranges::count(sections, section.tag) == 0)
      section.Fail("is no section of MJCF; " + Suggest(section.tag, sections));
    if (section.tag == "worldbody") CollectTree(section, bodies, joints);
    if (section.tag == "default") ReadClass(section, classes_["main"]);
    if (section.tag == "option") {
      OverlayAttributes(section, option_);
      for (const XmlElement* flags : section.All("flag")) OverlayAttributes(*flags, option_);
    }
    if (section.tag != "compiler") continue;
    if (const std::string* both = section.Find("assetdir")) {
      OverlayAttributes({"", {}, {{"meshdir", *both}, {"texturedir", *both}}, {}}, compiler_);
    }
    OverlayAttributes(section, compiler_);
  }
  (void)ChoiceOf(compiler_, "coordinate", "local");
  CheckLinkCount(std::max(bodies.size(), joints.size()), top_.place);
  NameAll(bodies, "body", 1, {"world"});
  NameAll(joints, "joint", 0, {});
  for (XmlElement& section : top_.children) {
    if (section.tag != "asset" && section.tag != "deformable") continue;
    for (XmlElement& asset : section.children)
      LocateAsset(asset, compiler_, file.parent_path(), inputs);
  }
}

void MjcfDocument::ReadClass(const XmlElement& element, DefaultClass& own) {
  for (const XmlElement& child : element.children) {
    if (child.tag != "default") OverlayAttributes(child, own[child.tag]);
  }
  for (const XmlElement* child : element.All("default")) {
    const auto [entry, is_new] = classes_.emplace(child->Text("class"), own);
    if (!is_new) child->Expected("class", "a new name");
    ReadClass(*child, entry->second);
  }
}

const MjcfDocument::DefaultClass& MjcfDocument::ClassNamed(const std::string& name,
                                                           const XmlElement& user) const {
  if (const auto found = classes_.find(name); found != classes_.end()) return found->second;
  user.Fail(fmt::format("names the class \"{}\", which the file lacks; {}", name,
                        Suggest(name, KeysOf(classes_))));
}

std::vector<const XmlElement*> MjcfDocument::Items(std::string_view section) const {
  std::vector<const XmlElement*> items;
  for (const XmlElement* each : top_.All(section)) {
    for (const XmlElement& item : each->children) items.push_back(&item);
  }
  return items;
}

bool MjcfDocument::IsDisabled(std::string_view flag) const {
  const auto is_off = [&](std::string_view name) {
    return ChoiceOf(option_, name, "enable disable") == "disable";
  };
  return is_off(flag) || (flag != "filterparent" && is_off("constraint"));
}

XmlElement MjcfDocument::WithDefaults(const XmlElement& element, const std::string& kind,
                                      const std::string& inherited_class) const {
  const std::string* own = element.Find("class");
  const DefaultClass& defaults = ClassNamed(own != nullptr ? *own : inherited_class, element);
  XmlElement merged = defaults.contains(kind) ? defaults.at(kind) : XmlElement();
  OverlayAttributes(element, merged);
  return merged;
}

std::string MjcfDocument::ChildClass(const XmlElement& element,
                                     const std::string& inherited_class) const {
  const std::string* own = element.Find("childclass");
  if (own == nullptr) return inherited_class;
  (void)ClassNamed(*own, element);
  return *own;
}

double MjcfDocument::AngleUnit() const {
  return ChoiceOf(compiler_, "angle", "degree radian") == "degree" ? std::numbers::pi / 180 : 1;
}

Eigen::Matrix3d MjcfDocument::RotationOf(const XmlElement& element) const {
  if (element.Find("axisangle") != nullptr) {
    const Eigen::VectorXd numbers = NumbersOf(element, "axisangle", 4);
    const Eigen::Vector3d axis = DirectionOf(element, "axisangle", numbers.head(3));
    return Eigen::AngleAxisd(numbers[3] * AngleUnit(), axis).matrix();
  }
  Eigen::Matrix3d R = Eigen::Matrix3d::Identity();
  if (element.Find("xyaxes") != nullptr) {
    const Eigen::VectorXd numbers = NumbersOf(element, "xyaxes", 6);
    const Eigen::Vector3d x = DirectionOf(element, "xyaxes", numbers.head(3));
    const Eigen::Vector3d z = DirectionOf(element, "xyaxes", x.cross(numbers.tail<3>()));
    R << x, z.cross(x), z;
  } else if (element.Find("zaxis") != nullptr) {
    R = TurnZTo(DirectionOf(element, "zaxis", element.Vector("zaxis")));
  } else if (element.Find("euler") != nullptr) {
    const std::string* given = compiler_.Find("eulerseq");
    const std::string sequence = given != nullptr ? *given : "xyz";
    if (sequence.size() != 3 || sequence.find_first_not_of("xyzXYZ") != std::string::npos)
      compiler_.Expected("eulerseq", "three of the letters x, y, z, X, Y and Z");
    const Eigen::Vector3d angles = element.Vector("euler") * AngleUnit();
    for (int i = 0; i < 3; ++i) {
      const bool axes_move = sequence[i] >= 'x';
      const Eigen::Matrix3d turn =
          Eigen::AngleAxisd(angles[i], Eigen::Vector3d::Unit(sequence[i] - (axes_move ? 'x' : 'X')))
              .matrix();
      R = axes_move ? Eigen::Matrix3d(R * turn) : Eigen::Matrix3d(turn * R);
    }
  } else if (element.Find("quat") != nullptr) {
    const Eigen::VectorXd wxyz = DirectionOf(element, "quat", NumbersOf(element, "quat", 4));
    R = Eigen::Quaterniond(wxyz[0], wxyz[1], wxyz[2], wxyz[3]).matrix();
  }
  return R;
}

Eigen::Isometry3d MjcfDocument::PoseOf(const XmlElement& element) const {
  Eigen::Isometry3d X = Eigen::Isometry3d::Identity();
  X.translation() = element.Vector("pos", Eigen::Vector3d::Zero());
  if (X.translation().norm() > kLargestLength)
    element.Expected("pos", fmt::format("at most {} m", kLargestLength));
  X.linear() = RotationOf(element);
  return X;
}

std::string ChoiceOf(const XmlElement& element, std::string_view attribute,
                     std::string_view choices) {
  const std::vector<std::string> words = SplitWords(choices);
  const std::string* value = element.Find(attribute);
  if (value == nullptr) return words.front();
  if (std::ranges::count(words, *value) == 0)
    element.Expected(attribute, fmt::format("{}", fmt::join(words, " or ")));
  return *value;
}

Eigen::VectorXd NumbersOf(const XmlElement& element, std::string_view attribute, int count) {
  const std::vector<double> numbers = element.Numbers(attribute);
  if (std::ssize(numbers) != count) element.Expected(attribute, fmt::format("{} numbers", count));
  return Eigen::Map<const Eigen::VectorXd>(numbers.data(), count);
}

Eigen::VectorXd DirectionOf(const XmlElement& element, std::string_view attribute,
                            const Eigen::VectorXd& numbers) {
  constexpr double kLeastLength = 1e-14;  // MuJoCo's.
  const double length = numbers.norm();
  if (length < kLeastLength || !std::isfinite(length))
    element.Expected(attribute, "numbers that give a direction");
  return numbers / length;
}

Eigen::Matrix3d TurnZTo(const Eigen::Vector3d& direction) {
  constexpr double kParallel = 1e-10;  // MuJoCo's.
  const Eigen::Vector3d across = Eigen::Vector3d::UnitZ().cross(direction);
  const double sine = across.norm();
  const Eigen::Vector3d axis = sine < kParallel ? Eigen::Vector3d(1, 0, 0) : across.normalized();
  return Eigen::AngleAxisd(std::atan2(sine, direction.z()), axis).matrix();
}

}  // namespace nearmiss
