#include "model/io/campaign/object_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/named.h"
#include "model/io/cell_names.h"
#include "model/io/plausibility.h"
#include "model/io/robot/scene_file.h"
#include "model/io/robot/shape_list.h"

namespace nearmiss {
namespace {

std::string NewName(const Setting& table, const Cell& cell) {
  const Setting name = table.Require("name");
  if (IndexOf(cell.bodies, name.Name()) != kNone ||
      std::ranges::count(cell.robots, name.Name()) > 0) {
    name.Expected("a new name");
  }
  CheckBodyCount(cell.bodies.size() + 1, table.place());
  return name.Name();
}

Body ReadBody(const Setting& table, std::vector<std::string> keys, const CellDraft& draft) {
  keys.insert(keys.end(), {"name", "xyz", "rpy", "parts", "model", "uncertainty"});
  const std::optional<Setting> shape_list = table.Find("parts");
  table.AllowOnly(shape_list ? keys : WithGeometryKeys(keys));

  const double tolerance = draft.oracle.cylinder_tolerance;
  Body body;
  body.name = NewName(table, draft.cell);
  body.truth = shape_list ? ReadShapeList(*shape_list, tolerance)
                          : std::vector<Shape>{{ReadGeometry(table, tolerance)}};
  if (shape_list && body.truth.empty()) shape_list->Expected("at least one part");
  if (const std::optional<Setting> model = table.Find("model")) {
    body.model = ReadShapeList(*model, tolerance);
  } else {
    GiveOwnModel(body);
  }
  if (body.fitted || table.Find("model")) {
    WarnOfMillimetres(body.truth, LongestReach(draft.cell), table.place(), "scale = 0.001",
                      table.inputs());
  }
  return body;
}

int AddFixedLink(const std::string& name, int parent, const Eigen::Isometry3d& X_PJ, Cell& cell) {
  Link& link = cell.links.emplace_back();
  link.name = name;
  link.parent = parent;
  link.X_PJ = X_PJ;
  return static_cast<int>(cell.links.size()) - 1;
}

/// Hangs three slides and three turns from `parent`, and returns the last link.
int AddFreeJoints(const Setting& ranges, const std::string& name, int parent, Cell& cell) {
  const std::vector<std::string> keys = {"x", "y", "z", "roll", "pitch", "yaw"};
  ranges.AllowOnly(keys);
  const int first_joint = static_cast<int>(cell.joints.size());
  for (int i = 0; i < 6; ++i) {
    const Motion motion = i < 3 ? Motion::kSlides : Motion::kTurns;
    const double widest = keys[i] == "pitch" ? std::numbers::pi / 2 : std::numbers::pi;
    const auto [lower, upper] = motion == Motion::kSlides || ranges.Find(keys[i])
                                    ? ranges.Require(keys[i]).Interval(DimensionOf(motion))
                                    : std::pair(-widest, widest);
    cell.joints.push_back(
        {name + "/" + keys[i], motion, lower, upper,
         motion == Motion::kTurns && keys[i] != "pitch" && !ranges.Find(keys[i])});
  }
  for (const int i : {0, 1, 2, 5, 4, 3}) {  // Yaw is outermost, as in `rpy`.
    const Joint& joint = cell.joints[first_joint + i];
    parent = AddFixedLink(joint.name, parent, Eigen::Isometry3d::Identity(), cell);
    cell.links[parent].motion = joint.motion;
    cell.links[parent].axis = Eigen::Vector3d::Unit(i % 3);
    cell.links[parent].joint = first_joint + i;
  }
  return parent;
}

void Grasp(const Setting& table, const std::vector<RobotExtras>& robots, Body& body, Cell& cell) {
  const auto [parent, robot] = ReadHolder(table.Require("grasped_by"), cell);
  body.robot = robot;
  body.link = AddFixedLink(body.name, parent, table.Pose(), cell);
  const CarriedTerms& terms = robots[body.robot].carried;
  body.fixed_deflection = terms.fixed;
  Link& link = cell.links[body.link];
  link.flex.strain = cell.links[parent].flex.strain;
  if (!terms.gravity_W.isZero() || table.Find("mass")) {
    link.weight_W =
        table.Require("mass").Quantity(Dimension::kMass, Sign::kNotNegative) * terms.gravity_W;
  }
  if (const auto com = table.Find("com")) link.p_LCom = com->Vector(Dimension::kLength);
}

/// Each object becomes the body NAME/ID.
void ReadScene(const Setting& table, const Setting& file, CellDraft& draft) {
  table.AllowOnly({"name", "scene", "xyz", "rpy", "uncertainty"});
  Cell& cell = draft.cell;
  const std::string prefix = NewName(table, cell) + "/";
  Inputs& inputs = table.inputs();
  std::vector<LinkDescription> objects =
      ParseScene(inputs.ReadText(file.Path(), file.place(), kLargestMeshFile), file.Path().string(),
                 draft.oracle.cylinder_tolerance);
  if (objects.empty()) file.Fail("names a scene without objects; export it again");
  CheckBodyCount(cell.bodies.size() + objects.size(), file.place());
  const std::vector<PoseError> uncertainty = ReadUncertainty(table, "Each of " + prefix + "*");
  for (LinkDescription& object : objects) {
    if (object.shapes.empty()) {
      inputs.Warn(object.place, Checked("no-surface", {object.name},
                                        fmt::format("object \"{}\" has no shapes", object.name)));
      continue;
    }
    Body body;
    body.name = prefix + object.name;
    if (IndexOf(cell.bodies, body.name) != kNone) {
      throw InputError(object.place,
                       fmt::format("there is a body \"{}\" already; rename one", body.name));
    }
    body.kind = BodyKind::kObstacle;
    body.link = AddFixedLink(body.name, 0, table.Pose(), cell);
    cell.links[body.link].flex.pose_errors = uncertainty;
    body.truth = std::move(object.shapes);
    GiveOwnModel(body);
    cell.bodies.push_back(std::move(body));
  }
}

}  // namespace

void GiveOwnModel(Body& body) {
  body.fitted = std::ranges::any_of(body.truth, IsMesh);
  if (!body.fitted) body.model = body.truth;
}

void ReadObstacle(const Setting& table, CellDraft& draft) {
  if (const std::optional<Setting> file = table.Find("scene"))
    return ReadScene(table, *file, draft);
  Body body = ReadBody(table, {"scene"}, draft);
  body.kind = BodyKind::kObstacle;
  body.link = AddFixedLink(body.name, 0, table.Pose(), draft.cell);
  draft.cell.links[body.link].flex.pose_errors = ReadUncertainty(table, body.name);
  draft.cell.bodies.push_back(std::move(body));
}

void ReadPayload(const Setting& table, const std::vector<RobotExtras>& robots, CellDraft& draft) {
  Body body = ReadBody(table, {"grasped_by", "second_grasp", "free", "mass", "com"}, draft);
  body.kind = BodyKind::kPayload;
  Cell& cell = draft.cell;
  const std::optional<Setting> ranges = table.Find("free");
  if (ranges.has_value() == table.Find("grasped_by").has_value()) {
    table.Fail("needs either `grasped_by`, a link, or `free`, the ranges of its pose");
  }
  if (ranges) {
    table.Forbid({"mass", "com"}, "applies to a grasped payload only; remove it");
    body.link =
        AddFreeJoints(*ranges, body.name, AddFixedLink(body.name, 0, table.Pose(), cell), cell);
  } else {
    Grasp(table, robots, body, cell);
  }
  cell.links[body.link].flex.pose_errors = ReadUncertainty(table, body.name);
  cell.bodies.push_back(std::move(body));
}

}  // namespace nearmiss
