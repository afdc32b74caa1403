#include "harness/prove/fit_files.h"

#include <algorithm>

#include "base/files.h"
#include "base/input_error.h"
#include "harness/prove/proof_files.h"
#include "model/export/mjcf_writer.h"
#include "model/export/robot_export.h"
#include "model/export/urdf_variants.h"
#include "model/export/xml_editing.h"
#include "model/io/node.h"

namespace nearmiss {
namespace {

namespace fs = std::filesystem;

constexpr std::array kRobotExtensions = {".urdf", ".srdf", ".yml", ".xrdf", kCuroboUrdfExtension};

Node ValueNode(Node::Scalar value) {
  return {.kind = Node::Kind::kScalar, .scalar = std::move(value)};
}

/// The entry under `key`, which is added as a table if it is absent.
Node& EntryOf(Node& table, const std::string& key) {
  Node* entry = table.Find(key);
  return entry != nullptr ? *entry : table.children.emplace_back(Node{.key = key});
}

void SetEntry(Node& table, const std::string& key, Node value) {
  value.key = key;
  EntryOf(table, key) = std::move(value);
}

Node NumbersNode(std::initializer_list<double> numbers) {
  Node list{.kind = Node::Kind::kArray};
  for (const double number : numbers) list.children.push_back(ValueNode(number));
  return list;
}

/// A primitive, as an entry of a list of parts.
Node PartNode(const Shape& shape) {
  Node part;
  const auto set_triple = [&](const char* key, const Eigen::Vector3d& v) {
    SetEntry(part, key, NumbersNode({v.x(), v.y(), v.z()}));
  };
  std::visit(Overloaded{[&](const Sphere& s) { SetEntry(part, "sphere", ValueNode(s.radius)); },
                        [&](const Capsule& c) {
                          SetEntry(part, "capsule", NumbersNode({c.radius, c.length}));
                        },
                        [&](const Cylinder& c) {
                          SetEntry(part, "cylinder", NumbersNode({c.radius, c.length}));
                        },
                        [&](const Box& box) { set_triple("box", box.size); },
                        [](const Mesh&) {
                          throw std::logic_error("a repaired object's model has a mesh");
                        }},
             shape.geometry);
  set_triple("xyz", shape.X_BG.translation());
  set_triple("rpy", RollPitchYaw(shape.X_BG.linear()));
  return part;
}

void SetObjectModel(const Body& body, bool is_default, Node& top) {
  for (Node& table :
       EntryOf(top, body.kind == BodyKind::kPayload ? "payload" : "obstacle").children) {
    if (EntryOf(table, "name").scalar != Node::Scalar(body.name)) continue;
    table.children.remove_if([](const Node& entry) { return entry.key == "model"; });
    if (is_default) continue;
    Node parts{.kind = Node::Kind::kArray};
    std::ranges::transform(body.model, std::back_inserter(parts.children), PartNode);
    SetEntry(table, "model", std::move(parts));
  }
}

/// Makes the paths of the campaign's inputs, and of its packages, lead there from `folder`.
void RebaseInputs(Node& node, bool is_package, const Campaign& campaign, const fs::path& folder) {
  for (Node& child : node.children) {
    RebaseInputs(child, is_package || child.key == "packages", campaign, folder);
  }
  auto* text = std::get_if<std::string>(&node.scalar);
  if (text == nullptr || node.key == "name" || fs::path(*text).is_absolute()) return;
  const fs::path home = fs::absolute(campaign.file).parent_path();
  const auto is_it = [&](const InputFile& input) {
    std::error_code absent;
    return fs::equivalent(home / input.path, home / *text, absent);
  };
  if (is_package || std::ranges::any_of(campaign.inputs, is_it)) {
    *text = fs::proximate(home / *text, folder).string();
  }
}

/// `table` is the robot's, with paths that lead from `folder`.
std::string MjcfOf(const RobotExport& robot, Node& table, const std::string& urdf,
                   const fs::path& folder, std::vector<std::string>& warnings) {
  if (table.Find("mjcf") == nullptr) return ExportNewMjcf(robot, urdf);
  const auto text = [&](const char* key) {
    return std::get<std::string>(EntryOf(table, key).scalar);
  };
  const fs::path file =
      (fs::weakly_canonical(fs::absolute(folder)) / text("mjcf")).lexically_normal();
  const MjcfUse use =
      text("geometry") == "visual" ? MjcfUse::kVisualTruth : MjcfUse::kCollisionTruth;
  Inputs inputs(file.parent_path());
  return ExportMjcfCopy(robot, ReadMjcf(file, {file.string()}, use, inputs), folder, warnings);
}

}  // namespace

std::vector<std::string> WriteFittedFiles(const CampaignParts& parts, const FitReport& report,
                                          Output& output) {
  const fs::path& folder = output.folder();
  const Campaign& campaign = parts.front();
  const Cell& cell = campaign.cell;
  const FitJobSettings job = campaign.proof.fit_job;
  std::vector<std::string> warnings;
  Node top = ParseToml(campaign.resolved_text, campaign.file.string(), folder);
  RebaseInputs(top, false, campaign, folder);
  auto table = EntryOf(top, "robot").children.begin();
  for (int index = 0; index < std::ssize(cell.robots); ++index, ++table) {
    const RobotExport robot(cell, campaign.notes, index, job.robots.at(index));
    UrdfExport urdf = ExportUrdf(robot, folder, job.urdf_capsules);
    AddFilterGroups(robot, urdf);
    ExportedFiles& files = urdf.files;
    files[robot.name + ".srdf"] = ExportSrdf(robot, urdf);
    files[robot.name + ".xml"] =
        MjcfOf(robot, *table, files.at(robot.name + ".urdf"), folder, warnings);

    if (HasOnlySpheres(robot)) ExportSpheres(robot, folder, urdf);
    // An earlier fit's spheres must not pass for this one's.
    for (const char* extension : kRobotExtensions) output.Retire(robot.name + extension);
    const std::string for_moveit = MoveitUrdfName(robot.name);
    output.Retire(for_moveit);
    for (const auto& [path, content] : files) output.Write(path, content);
    const std::string model = robot.name + (table->Find("mjcf") != nullptr ? ".xml" : ".urdf");
    const bool needs_addresses = campaign.checker.IsMoveit() && files.contains(for_moveit);
    SetEntry(*table, "model", ValueNode(needs_addresses ? for_moveit : model));
    SetEntry(*table, "srdf", ValueNode(robot.name + ".srdf"));
    // The earlier model may have been what locked them.
    for (const auto& [joint, value] : robot.locks) {
      Node& locked = EntryOf(*table, "locked");
      if (locked.Find(joint) == nullptr) SetEntry(locked, joint, ValueNode(value));
    }
    warnings.insert(warnings.end(), urdf.warnings.begin(), urdf.warnings.end());
  }
  Node excluded{.kind = Node::Kind::kArray};
  for (const int index : report.exclusions_beyond_srdf) {
    const Pair& pair = cell.pairs[index];
    excluded.children.push_back(
        {.kind = Node::Kind::kArray,
         .children = {ValueNode(cell.bodies[pair.a].name), ValueNode(cell.bodies[pair.b].name)}});
  }
  SetEntry(EntryOf(top, "pairs"), "exclude", std::move(excluded));
  for (const RepairedObject& object : report.objects)
    SetObjectModel(cell.bodies[object.body], object.has_default_model, top);
  if (report.envelope == EnvelopeRepair::kTurnedOn)
    SetEntry(EntryOf(top, "checker"), "envelope", ValueNode(true));
  std::string text = "# The campaign, with the model and the exclusions that nearmiss fit wrote.\n";
  if (parts.size() > 1) {
    text += "# It has only the first phase and the first checker.\n";
    warnings.push_back(std::string(kFittedCampaignFile) +
                       " has only the first phase and the first checker");
  }
  output.Write(kFittedCampaignFile, text + ToToml(top) + "\n");
  return warnings;
}

std::vector<std::string> FittedFileNames(const Cell& cell) {
  std::vector<std::string> names = {kFittedCampaignFile};
  for (const std::string& robot : cell.robots)
    names.insert(names.end(), {robot + ".urdf", robot + ".srdf", robot + ".xml"});
  return names;
}

}  // namespace nearmiss
