#include <fmt/format.h>
#include <tinyxml2.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>

#include "base/named.h"
#include "model/export/robot_export.h"
#include "model/export/urdf_repair.h"
#include "model/export/xml_editing.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;
using tinyxml2::XMLDocument;
using tinyxml2::XMLElement;

/// Unless it is told otherwise, MuJoCo looks for a URDF's meshes by their bare names.
void KeepPathsInMujoco(XMLElement& top) {
  XMLElement& compiler = PartOf(PartOf(top, "mujoco"), "compiler");
  compiler.SetAttribute("strippath", "false");
  for (const char* folder : {"meshdir", "assetdir"}) compiler.DeleteAttribute(folder);
}

void SpellOutMeshPaths(XMLElement& element, const fs::path& folder, const fs::path& meshdir,
                       bool strips) {
  if (const char* name = element.Attribute("filename");
      name != nullptr && std::string_view(element.Name()) == "mesh") {
    const fs::path written = name;
    const fs::path found = meshdir / (strips ? written.filename() : written);
    if (std::error_code absent; fs::is_regular_file(folder / found, absent))
      element.SetAttribute("filename", found.c_str());
  }
  for (auto* child : ChildrenOf(element)) SpellOutMeshPaths(*child, folder, meshdir, strips);
}

/// A URDF's <mujoco><compiler> may send MuJoCo to one folder for all meshes, where the fitted ones
/// are not. This takes that out of `robot`, a URDF from `folder`. If MuJoCo loads the visual
/// meshes, they get the paths at which it found them.
void UndoMujocoMeshFolder(XMLElement& robot, const fs::path& folder) {
  XMLElement* extension = robot.FirstChildElement("mujoco");
  XMLElement* compiler = extension != nullptr ? extension->FirstChildElement("compiler") : nullptr;
  if (compiler == nullptr) return;
  fs::path meshdir;
  for (const char* key : {"assetdir", "meshdir"}) {
    if (const char* value = compiler->Attribute(key)) meshdir = value;
  }
  if (compiler->Attribute("discardvisual", "false") != nullptr) {
    SpellOutMeshPaths(robot, folder, meshdir, compiler->Attribute("strippath", "true") != nullptr);
  }
  // Older versions strip paths unless told not to.
  KeepPathsInMujoco(robot);
}

std::string Figure(double value) { return fmt::format("{}", value); }

void AddOrigin(XMLElement& parent, const Eigen::Isometry3d& X) {
  AddChild(parent, "origin",
           {{"xyz", Triple(X.translation())}, {"rpy", Triple(RollPitchYaw(X.linear()))}});
}

void RemoveChildren(XMLElement& parent, std::initializer_list<const char*> tags) {
  for (const char* tag : tags) {
    for (XMLElement* child : ChildrenOf(parent, tag)) parent.DeleteChild(child);
  }
}

bool HoldsMacro(XMLElement& element) {
  if (std::string_view(element.Name()).starts_with("xacro:")) return true;
  for (const auto* item = element.FirstAttribute(); item != nullptr; item = item->Next()) {
    const std::string_view value = item->Value();
    if (value.find("${") != value.npos || value.find("$(") != value.npos) return true;
  }
  return std::ranges::any_of(ChildrenOf(element), [](XMLElement* e) { return HoldsMacro(*e); });
}

/// Loads the file if it is plain XML, and otherwise starts an empty <robot>. Says which.
bool LoadOrStart(const fs::path& file, const std::string& name, XMLDocument& document) {
  if (!file.empty() && document.LoadFile(file.c_str()) == tinyxml2::XML_SUCCESS &&
      document.RootElement() != nullptr && !HoldsMacro(*document.RootElement())) {
    return true;
  }
  document.Clear();
  document.InsertEndChild(document.NewDeclaration());
  document.InsertEndChild(document.NewElement("robot"))
      ->ToElement()
      ->SetAttribute("name", name.c_str());
  return false;
}

void AddTree(const RobotExport& robot, XMLElement& top) {
  const Cell& cell = robot.cell;
  std::set<std::string> taken;
  for (const int link : robot.links) taken.insert(robot.Own(cell.links[link].name));
  for (const int joint : robot.joints) taken.insert(robot.Own(cell.joints[joint].name));
  const auto fresh = [&](std::string name) {
    while (!taken.insert(name).second) name += "_";
    return name;
  };
  std::set<int> led;
  for (const int index : robot.links) {
    const Link& link = cell.links[index];
    const std::string name = robot.Own(link.name);
    const Eigen::Isometry3d X_PJ =
        link.parent == 0 ? robot.files.X_WM.inverse() * link.X_PJ : link.X_PJ;
    AddChild(top, "link", {{"name", name}});
    if (link.parent == 0 && link.motion == Motion::kFixed && X_PJ.matrix().isIdentity(1e-12))
      continue;
    const std::string parent =
        link.parent == 0 ? fresh("mount") : robot.Own(cell.links[link.parent].name);
    if (link.parent == 0) AddChild(top, "link", {{"name", parent}});
    const bool moves = link.motion != Motion::kFixed;
    const bool is_leader =
        moves && link.multiplier == 1 && link.offset == 0 && led.insert(link.joint).second;
    const char* type = !moves ? "fixed" : link.motion == Motion::kTurns ? "revolute" : "prismatic";
    XMLElement& joint = AddChild(
        top, "joint",
        {{"name", is_leader ? robot.Own(cell.joints[link.joint].name) : fresh(name + "_joint")},
         {"type", type}});
    AddChild(joint, "parent", {{"link", parent}});
    AddChild(joint, "child", {{"link", name}});
    AddOrigin(joint, X_PJ);
    if (!moves) continue;
    const Joint& leader = cell.joints[link.joint];
    const auto [lower, upper] = std::minmax({link.multiplier * leader.lower + link.offset,
                                             link.multiplier * leader.upper + link.offset});
    AddChild(joint, "axis", {{"xyz", Triple(link.axis)}});
    AddChild(
        joint, "limit",
        {{"lower", Figure(lower)}, {"upper", Figure(upper)}, {"effort", "0"}, {"velocity", "0"}});
    if (is_leader) continue;
    AddChild(joint, "mimic",
             {{"joint", robot.Own(leader.name)},
              {"multiplier", Figure(link.multiplier)},
              {"offset", Figure(link.offset)}});
  }
}

/// The exclusions are proven within the campaign's limits, so the URDF gets those.
void TakeLimits(const RobotExport& robot, XMLElement& top) {
  for (XMLElement* element : ChildrenOf(top, "joint")) {
    const int index = IndexOf(robot.cell.joints, robot.name + "/" + TextOf(element, "name"));
    XMLElement* limit = element->FirstChildElement("limit");
    if (index == kNone) continue;
    const Joint& joint = robot.cell.joints[index];
    if (TextOf(element, "type") == "continuous") {
      if (joint.is_continuous) continue;
      element->SetAttribute("type", "revolute");
    }
    // URDF wants an effort and a velocity too, and 0 stands for unknown.
    if (limit == nullptr)
      limit = &AddChild(*element, "limit", {{"effort", "0"}, {"velocity", "0"}});
    limit->SetAttribute("lower", Figure(joint.lower).c_str());
    limit->SetAttribute("upper", Figure(joint.upper).c_str());
  }
}

/// A package:// address that names no ROS package, but a folder above the URDF, leads nowhere from
/// another place, and PyBullet then refuses the whole file. This gives the path for it.
std::string AsPathIfNoPackage(const std::string& address, const fs::path& from) {
  constexpr std::string_view kScheme = "package://";
  if (!address.starts_with(kScheme)) return address;
  const fs::path rest = fs::path(address.substr(kScheme.size())).relative_path();
  const fs::path start = fs::absolute(from / ".").lexically_normal();
  std::error_code absent;
  for (fs::path root = start; !rest.empty() && root.has_relative_path();
       root = root.parent_path()) {
    if (!fs::is_regular_file(root / rest, absent)) continue;
    if (fs::exists(root / *rest.begin() / "package.xml", absent)) break;
    return (root / rest).lexically_relative(start).string();
  }
  return address;
}

/// Keeps the visuals' relative paths pointing at their files.
void RebasePaths(XMLElement& element, const fs::path& from, const fs::path& to) {
  const std::string file = AsPathIfNoPackage(TextOf(&element, "filename"), from);
  const std::string_view tag = element.Name();
  if ((tag == "mesh" || tag == "texture") && !file.empty() &&
      file.find("://") == std::string::npos && fs::path(file).is_relative()) {
    element.SetAttribute("filename", fs::proximate(fs::absolute(from / file), to).c_str());
  }
  for (XMLElement* child : ChildrenOf(element)) RebasePaths(*child, from, to);
}

/// Names each file that has a bare path by its file:// address, as seen from `folder`.
void MakeAddresses(XMLElement& element, const fs::path& folder) {
  const std::string file = TextOf(&element, "filename");
  const std::string_view tag = element.Name();
  if ((tag == "mesh" || tag == "texture") && !file.empty() &&
      file.find("://") == std::string::npos) {
    std::string address = "file://";
    for (const unsigned char c : fs::weakly_canonical(fs::absolute(folder / file)).string()) {
      const bool is_plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
      address += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    element.SetAttribute("filename", address.c_str());
  }
  for (XMLElement* child : ChildrenOf(element)) MakeAddresses(*child, folder);
}

std::string ObjText(const TriangleMesh& mesh) {
  std::string text;
  for (const Eigen::Vector3d& p : mesh.vertices) text += "v " + Triple(p) + "\n";
  for (const auto& [a, b, c] : mesh.triangles)
    text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  return text;
}

std::string FileStem(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return name;
}

void AddCollision(const Shape& shape, const fs::path& mesh_file, bool writes_capsules,
                  XMLElement& link, ExportedFiles& files) {
  const auto add = [&](const Eigen::Isometry3d& X_BG, const char* tag, const XmlAttributes& sizes) {
    XMLElement& collision = AddChild(link, "collision");
    AddOrigin(collision, X_BG);
    AddChild(AddChild(collision, "geometry"), tag, sizes);
  };
  const auto add_sphere = [&](const Eigen::Vector3d& center, double radius) {
    add(Eigen::Isometry3d(Eigen::Translation3d(center)), "sphere", {{"radius", Figure(radius)}});
  };
  const auto add_rod = [&](const char* tag, double radius, double length) {
    add(shape.X_BG, tag, {{"radius", Figure(radius)}, {"length", Figure(length)}});
  };
  std::visit(Overloaded{[&](const Sphere& s) { add_sphere(shape.X_BG.translation(), s.radius); },
                        [&](const Cylinder& c) { add_rod("cylinder", c.radius, c.length); },
                        [&](const Capsule& c) {
                          add_rod(writes_capsules ? "capsule" : "cylinder", c.radius, c.length);
                          if (writes_capsules) return;
                          for (const double z : {-c.length / 2, c.length / 2}) {
                            add_sphere(shape.X_BG * Eigen::Vector3d(0, 0, z), c.radius);
                          }
                        },
                        [&](const Box& box) {
                          add(shape.X_BG, "box", {{"size", Triple(box.size)}});
                        },
                        [&](const Mesh& mesh) {
                          files[mesh_file] = ObjText(*mesh.data);
                          add(shape.X_BG, "mesh", {{"filename", mesh_file.string()}});
                        }},
             shape.geometry);
}

}  // namespace

UrdfExport ExportUrdf(const RobotExport& robot, const fs::path& folder, bool writes_capsules) {
  XMLDocument document;
  UrdfExport urdf;
  const bool is_copy = LoadOrStart(robot.files.urdf, robot.name, document);
  XMLElement& top = *document.RootElement();
  if (is_copy) {
    RepairForUrdfdom(top, robot.name, urdf.warnings);
    urdf.locks = robot.locks;
    TakeLimits(robot, top);
    UndoMujocoMeshFolder(top, robot.files.urdf.parent_path());
    RebasePaths(top, robot.files.urdf.parent_path(), folder);
    RemoveChildren(top, {"drake:collision_filter_group"});
  } else {
    AddTree(robot, top);
    if (!robot.files.urdf.empty()) {
      urdf.warnings.push_back(fmt::format(
          "{} holds macros, so {}.urdf has only its joints and the model; expand it with xacro to "
          "keep the rest",
          robot.files.urdf.filename().string(), robot.name));
    }
  }
  urdf.root = robot.Own(robot.cell.links[robot.links.front()].name);
  for (const XMLElement* joint : ChildrenOf(top, "joint")) {
    if (TextOf(joint->FirstChildElement("child"), "link") != urdf.root) continue;
    urdf.root = TextOf(joint->FirstChildElement("parent"), "link");  // The mount that we added.
  }
  const auto robot_number =
      std::ranges::find(robot.cell.robots, robot.name) - robot.cell.robots.begin();
  int link_number = 0;
  for (XMLElement* link : ChildrenOf(top, "link")) {
    ++link_number;
    const std::string name = TextOf(link, "name");
    const auto model = robot.models.find(name);
    if (model == robot.models.end() && link->FirstChildElement("collision") != nullptr) {
      urdf.warnings.push_back(fmt::format(
          "link \"{}\" has no truth, so {}.urdf gives it no collision geometry", name, robot.name));
    }
    RemoveChildren(*link, {"collision", "collision_checking", "self_collision_checking"});
    for (std::size_t i = 0; model != robot.models.end() && i < model->second.size(); ++i) {
      // The numbers keep apart names that differ only in what a file's name cannot hold.
      const fs::path mesh_file =
          fmt::format("meshes/{}_{}/{}_{}_{}.obj", robot_number + 1, FileStem(robot.name),
                      link_number, FileStem(name), i + 1);
      AddCollision(model->second[i], mesh_file, writes_capsules, *link, urdf.files);
    }
  }
  top.InsertFirstChild(
      document.NewComment(" The collision elements were written by nearmiss fit. "));
  CheckWithUrdfdom(top, robot.name, urdf.warnings);
  const bool has_hulls = std::ranges::any_of(
      urdf.files, [](const auto& file) { return file.first.extension() == ".obj"; });
  if (has_hulls) KeepPathsInMujoco(top);
  urdf.files[robot.name + ".urdf"] = Printed(document);
  if (!has_hulls) return urdf;
  // A copy, since addresses tie a file to this folder, and MuJoCo cannot open them.
  MakeAddresses(top, folder);
  urdf.files[MoveitUrdfName(robot.name)] = Printed(document);
  urdf.warnings.push_back(fmt::format(
      "give MoveIt {1}, which names the hulls by file:// address, since it cannot open the paths "
      "in {0}.urdf. MoveIt and Pinocchio take hulls for surfaces, and so miss a body that is "
      "wholly "
      "inside one; for a proof that holds there, fit spheres or capsules",
      robot.name, MoveitUrdfName(robot.name)));
  return urdf;
}

std::string ExportSrdf(const RobotExport& robot, UrdfExport& exported) {
  std::vector<std::string>& warnings = exported.warnings;
  // MoveIt wants the two files to name one robot.
  XMLDocument urdf;
  LoadOrStart(robot.files.urdf, robot.name, urdf);
  XMLDocument document;
  const char* const name = urdf.RootElement()->Attribute("name");
  if (!LoadOrStart(robot.files.srdf, name != nullptr ? name : robot.name, document) &&
      !robot.files.srdf.empty()) {
    warnings.push_back(
        fmt::format("{} holds macros or is not UTF-8, so {}.srdf lacks its groups and poses; "
                    "expand or convert it to keep them",
                    robot.files.srdf.filename().string(), robot.name));
  }
  XMLElement& top = *document.RootElement();
  RemoveChildren(top, {"disable_collisions", "enable_collisions", "disable_default_collisions"});
  top.InsertNewComment(
      " Written by nearmiss fit. Each Never is proven, for the joint limits, locks, clearance and "
      "deflection of its campaign. The others touch by design, or move as one there. ");
  std::string locks = JoinedWith(", ", exported.locks, [](const auto& lock) {
    return fmt::format("{} = {}", lock.first, lock.second);
  });
  if (!locks.empty()) {
    warnings.push_back(fmt::format(
        "{0}.srdf holds only while these joints, which move in {0}.urdf, stay locked: {1}",
        robot.name, locks));
    // Two hyphens would end the comment.
    for (std::size_t at = 0; (at = locks.find("--", at)) != std::string::npos;)
      locks.insert(++at, " ");
    top.InsertNewComment(
        (" These entries hold only while these joints stay locked: " + locks + ". ").c_str());
  }
  for (const auto& [a, b] : robot.enabled)
    AddChild(top, "enable_collisions", {{"link1", a}, {"link2", b}});
  for (const auto& [a, b, reason] : robot.skipped) {
    AddChild(top, "disable_collisions", {{"link1", a}, {"link2", b}, {"reason", reason}});
  }
  return Printed(document);
}

}  // namespace nearmiss
