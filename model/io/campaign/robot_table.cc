#include "model/io/campaign/robot_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "base/named.h"
#include "base/text.h"
#include "model/io/campaign/mjcf_robot.h"
#include "model/io/campaign/tied_joints.h"
#include "model/io/mesh/mesh_file.h"
#include "model/io/other_formats.h"
#include "model/io/plausibility.h"
#include "model/io/robot/dh_table.h"
#include "model/io/robot/mjcf_geom.h"
#include "model/io/robot/moveit_model.h"
#include "model/io/robot/shape_list.h"
#include "model/io/robot/sphere_files.h"
#include "model/io/robot/urdf.h"
#include "model/io/robot/urdf_extensions.h"
#include "model/settings/model_layout.h"

namespace nearmiss {
namespace {

/// An empty path stands for a mesh that no file holds.
std::vector<std::filesystem::path> MeshFilesOf(const LinkDescription& link, const Inputs& inputs) {
  std::vector<std::filesystem::path> files;
  for (const Shape& shape : link.shapes) {
    const auto* mesh = std::get_if<Mesh>(&shape.geometry);
    if (mesh == nullptr) continue;
    std::filesystem::path& file = files.emplace_back();
    for (const auto& [key, read] : inputs.meshes) {
      if (read.first.data == mesh->data)
        file = std::filesystem::absolute(inputs.Source(inputs.folder() / std::get<0>(key)));
    }
  }
  return files;
}

/// That of the robot of one [[robot]] table, once its model is attached.
std::shared_ptr<const ModelLayout> LayoutOf(const Setting& table, const MountedRobot& robot,
                                            const std::optional<ModelDescription>& model,
                                            const ModelEffects& effects) {
  auto layout = std::make_shared<ModelLayout>();
  if (const std::optional<Setting> file = table.Find("model"))
    layout->file = std::filesystem::absolute(table.inputs().Source(file->Path()));
  layout->X_WM = table.Pose();
  layout->links = robot.links;
  layout->dh_convention = robot.description.dh_convention;
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    const JointDescription& joint = robot.description.joints[i];
    const Drive& drive = robot.drives[i];
    if (joint.motion != Motion::kFixed)
      layout->joints.push_back({joint.name, drive.joint, drive.multiplier, drive.offset});
  }
  if (!model) return layout;
  for (const LinkDescription& link : model->tree.links) {
    if (link.shapes.empty()) continue;
    ModelLayout::Carrier& carrier = layout->carriers.emplace_back(ModelLayout::Carrier{link.name});
    if (const auto placed = effects.placed.find(link.name); placed != effects.placed.end())
      std::tie(carrier.body, carrier.X_BL) = placed->second;
    carrier.meshes = MeshFilesOf(link, table.inputs());
  }
  return layout;
}

std::vector<std::string> XacroArguments(const Setting& table) {
  return Transformed(table.EntriesOf("xacro_args"),
                     [](const Setting& entry) { return entry.key() + ":=" + entry.Word(); });
}

void WarnOfIdleXacroArguments(const Setting& table) {
  if (table.EntriesOf("xacro_args").empty()) return;
  for (const char* key : {"urdf", "srdf", "model"}) {
    const std::optional<Setting> file = table.Find(key);
    if (file && Lowercase(file->Path().extension().string()) == ".xacro") return;
  }
  table.Require("xacro_args")
      .Warn(Checked("unused-key", {},
                    "does nothing, since none of the robot's files ends in .xacro"));
}

bool HasCadShapes(const LinkDescription& link) {
  return std::ranges::any_of(link.shapes, [](const Shape& shape) {
    const auto* mesh = std::get_if<Mesh>(&shape.geometry);
    return mesh != nullptr && IsStepFile(mesh->source);
  });
}

UrdfRequest UrdfRequestOf(const Setting& table, const Setting& file, std::string geometry) {
  UrdfRequest request{file.Path(), file.place(), std::move(geometry), {}, XacroArguments(table)};
  if (const std::optional<Setting> packages = table.Find("packages")) {
    for (const Setting& root : packages->OneOrMany()) request.packages.push_back(root.Path());
  }
  if (table.Find("cad_tolerance")) request.cad_tolerance = ReadCadTolerance(table);
  return request;
}

RobotDescription ReadUrdfOf(const Setting& table, const Setting& file, std::string geometry) {
  RobotDescription robot =
      ReadUrdf(UrdfRequestOf(table, file, std::move(geometry)), table.inputs());
  // So that the resolved campaign states it.
  if (std::ranges::any_of(robot.links, HasCadShapes)) (void)ReadCadTolerance(table);
  return robot;
}

ModelDescription ReadUrdfModel(const Setting& table, const Setting& file,
                               const RobotDescription& truth, bool is_moveit) {
  if (!is_moveit) return ModelFromUrdf(ReadUrdfOf(table, file, "collision"));
  return ReadUrdfAsMoveit(UrdfRequestOf(table, file, "collision"), table.Require("name").Name(),
                          truth, table.inputs());
}

RobotDescription ReadTruth(const Setting& table, double tolerance, RobotSources& sources) {
  if (!table.Find("dh")) table.Forbid({"dh_convention"}, "applies to `dh` rows only; remove it");
  if (table.Find("mjcf")) return ReadMjcfTruth(table, sources);
  if (const std::optional<Setting> dh = table.Find("dh")) {
    if (!table.Find("model")) table.Forbid({"packages"}, "applies to URDF files only; remove it");
    table.Forbid({"urdf", "geometry"}, "does not go with `dh`; remove one");
    sources.truth =
        dh->IsText() ? "the parts of " + dh->Path().filename().string() : "the DH rows' parts";
    return ReadDh(table, "parts", tolerance);
  }
  const Setting urdf = table.Require("urdf");
  const std::string geometry = table.Or("geometry", "collision").Choice({"collision", "visual"});
  sources.truth = fmt::format("the {} geometry of {}", geometry, urdf.Path().filename().string());
  return ReadUrdfOf(table, urdf, geometry);
}

/// A TOML file with a list of shapes for each link.
ModelDescription ReadShapeListModel(const Setting& file, const RobotDescription& truth,
                                    double tolerance) {
  Node document = ReadToml(file.Path(), file.place(), file.inputs());
  ModelDescription model = ModelDescription::On(truth);
  for (const Setting& link : Setting(document, "", file.inputs()).Entries()) {
    model.Add({link.key(), link.place(), ReadShapeList(link, tolerance)});
  }
  return model;
}

/// Empty if the model is to be fitted.
std::optional<ModelDescription> ReadModel(const Setting& table, const RobotDescription& truth,
                                          double tolerance, RobotSources& sources, bool is_moveit) {
  if (const std::optional<Setting> file = table.Find("model")) {
    sources.model = file->Path().filename().string();
    const std::string extension = Lowercase(file->Path().extension().string());
    if (extension == ".toml") return ReadShapeListModel(*file, truth, tolerance);
    if (IsMjcfFile(file->Path(), table.inputs())) return ReadMjcfModel(*file, truth);
    if (extension == ".yml" || extension == ".yaml" || extension == ".xrdf") {
      return ReadSphereFile(table, truth);
    }
    return ReadUrdfModel(table, *file, truth, is_moveit);
  }
  const std::optional<Setting> dh = table.Find("dh");
  if (!dh) {
    if (truth.mjcf || !HasSelfCollisionLinks(truth)) return std::nullopt;
    const Setting urdf = table.Require("urdf");
    sources.model = "the _sc links of " + urdf.Path().filename().string();
    return ReadUrdfModel(table, urdf, truth, is_moveit);
  }
  RobotDescription model = ReadDh(table, "model", tolerance);
  const auto is_bare = [](const LinkDescription& link) { return link.shapes.empty(); };
  if (std::ranges::all_of(model.links, is_bare)) return std::nullopt;
  sources.model = "the DH rows' model";
  return ModelDescription{std::move(model)};
}

/// A NAME_sc link's shapes are a model of its parent, where that has a truth of its own.
void DropSelfCollisionLinks(const Setting& table, RobotDescription& truth) {
  if (truth.mjcf) return;
  std::vector<std::string> dropped;
  for (int link = 0; link < std::ssize(truth.links); ++link) {
    if (!IsSelfCollisionLink(truth, link) ||
        truth.links[truth.JointAbove(link).parent].shapes.empty())
      continue;
    dropped.push_back(truth.links[link].name);
    truth.links[link].shapes.clear();
    truth.links[link].has_collision = false;
  }
  if (dropped.empty()) return;
  table.Warn(Declared(
      "model-shapes", {},
      fmt::format("has the self-collision links {}, which count as a model and not as truth",
                  fmt::join(dropped, ", "))));
}

/// Collision primitives are often the model, and then a fitted one tests nothing of the user's.
void WarnOfFinerVisuals(const Setting& table, const RobotDescription& truth) {
  const auto is_simplified = [](const LinkDescription& link) {
    return link.has_visual_mesh && !link.shapes.empty() &&
           std::ranges::none_of(link.shapes, IsMesh);
  };
  const auto simplified = std::ranges::count_if(truth.links, is_simplified);
  const auto shaped = std::ranges::count_if(
      truth.links, [](const LinkDescription& link) { return !link.shapes.empty(); });
  if (simplified == 0) return;
  Assumption assumption = Declared(
      "truth", {table.Require("name").Text()},
      fmt::format(
          "has collision primitives as the truth of {} of its {} links, beside visual meshes; to "
          "judge the primitives "
          "against the meshes, set geometry = \"visual\" and give the file as the model too",
          simplified, shaped));
  if (2 * simplified >= shaped) return table.Warn(std::move(assumption));
  assumption.text.insert(0, fmt::format("Robot \"{}\" ", assumption.about.front()));
  table.inputs().Assume(std::move(assumption));
}

void WarnOfScale(const Setting& table, const RobotDescription& tree, const Cell& cell) {
  const double reach = LongestReach(cell);
  const char* const remedy = table.Find("dh") ? "scale = 0.001" : "scale=\"0.001 0.001 0.001\"";
  for (const LinkDescription& link : tree.links) {
    WarnOfMillimetres(link.shapes, reach, link.place, remedy, table.inputs());
  }
}

/// `solid` is one flag for all the links, or a table of them by name.
void HollowLinks(const Setting& table, double tolerance, MountedRobot& robot) {
  const std::optional<Setting> solid = table.Find("solid");
  if (!solid) return;
  const auto apply = [&](const Setting& flag, LinkDescription& link) {
    if (flag.Flag() || link.shapes.empty() || IsHalfSpace(link.shapes.front())) return;
    const std::string name = robot.name + "/" + link.name;
    table.inputs().Assume(
        Declared("hollow", {name}, fmt::format("Nothing inside {} is in contact with it.", name)));
    for (Shape& shape : link.shapes) shape.geometry = Hollow(shape.geometry, flag, tolerance);
  };
  std::vector<LinkDescription>& links = robot.description.links;
  if (solid->IsTable()) {
    for (const Setting& flag : solid->Entries())
      apply(flag, links[robot.FindLink(flag.key(), flag)]);
  } else {
    for (LinkDescription& link : links) apply(*solid, link);
  }
}

void AddBodies(const MountedRobot& robot, double fixed_deflection, Cell& cell) {
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const std::vector<Shape>& shapes = robot.description.links[link].shapes;
    if (shapes.empty() || IsScenery(robot.description, robot.description.links[link])) continue;
    cell.bodies.push_back({.name = cell.links[robot.links[link]].name,
                           .link = robot.links[link],
                           .robot = static_cast<int>(cell.robots.size()) - 1,
                           .truth = shapes,
                           .model = {},
                           .fixed_deflection = fixed_deflection});
  }
}

}  // namespace

RobotExtras ReadRobot(const Setting& table, CellDraft& draft) {
  table.AllowOnly({"name",
                   "urdf",
                   "dh",
                   "srdf",
                   "geometry",
                   "model",
                   "packages",
                   "xyz",
                   "rpy",
                   "locked",
                   "limits",
                   "deflection",
                   "no_truth",
                   "solid",
                   "xacro_args",
                   "cad_tolerance",
                   "assume_same_joints",
                   "model_for",
                   "mjcf",
                   "dh_convention",
                   "uncertainty"});
  Cell& cell = draft.cell;
  const Setting name = table.Require("name");
  if (std::ranges::count(cell.robots, name.Name()) > 0) name.Expected("a new name");
  cell.robots.push_back(name.Name());

  const double tolerance = draft.oracle.cylinder_tolerance;
  RobotSources& sources = draft.notes.sources.emplace_back();
  Inputs& inputs = table.inputs();
  RobotDescription truth = ReadTruth(table, tolerance, sources);
  std::optional<ModelDescription> model =
      ReadModel(table, truth, tolerance, sources, draft.is_moveit);
  if (!model) WarnOfFinerVisuals(table, truth);
  if (model) WarnOfOtherJoints(model->tree, truth, inputs);
  if (model) DoubtUpAxis(name.Name(), truth, model->tree, inputs);
  WarnOfIdleXacroArguments(table);
  DropSelfCollisionLinks(table, truth);
  RobotExtras extras;
  if (const auto srdf = table.Find("srdf")) {
    extras.srdf = ReadSrdf(srdf->Path(), srdf->place(), truth, inputs,
                           model ? NamesOf(model->tree.links) : std::vector<std::string>(),
                           XacroArguments(table));
  }
  if (model) RestoreRealLinks(extras.srdf.off_by_default, *model);
  MountedRobot robot =
      MountRobot(table, std::move(truth), cell, model ? model->locks : std::vector<JointLock>());
  WarnOfScale(table, robot.description, cell);
  if (model) WarnOfScale(table, model->tree, cell);
  HollowLinks(table, tolerance, robot);
  for (std::size_t i = 0; i < robot.drives.size(); ++i) {
    if (robot.drives[i].locked)
      sources.locks[robot.description.joints[i].name] = robot.drives[i].offset;
  }
  sources.has_filter_groups =
      !robot.description.filtered.empty() || (model && !model->tree.filtered.empty());
  extras.links = robot.links;
  extras.gearings = FindGearings(robot, cell);
  extras.held_joints = FindHeldJoints(table, robot);
  NoteTiedJoints(robot, inputs);
  ReadBaseUncertainty(table, robot, cell);
  if (const auto terms = table.Find("deflection")) {
    extras.carried = ReadDeflection(*terms, robot, cell);
  }

  const auto first_body = std::ssize(cell.bodies);
  AddBodies(robot, extras.carried.fixed, cell);
  ReportMissingTruth(table, robot, model ? &*model : nullptr, cell);
  CheckBodyCount(cell.bodies.size(), table.place());
  if (model) {
    extras.model = AttachModel(*model, table, robot, draft);
  } else {
    extras.model.filter.ignored = robot.description.filtered;
    for (Body& body : std::span(cell.bodies).subspan(first_body)) body.fitted = true;
  }
  draft.notes.layouts.push_back(LayoutOf(table, robot, model, extras.model));
  AddMjcfScenery(table, robot, model, extras, cell);
  return extras;
}

}  // namespace nearmiss
