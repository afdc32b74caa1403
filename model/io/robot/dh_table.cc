#include "model/io/robot/dh_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/named.h"
#include "model/io/robot/shape_list.h"

namespace nearmiss {
namespace {

/// A row's two screws. The conventions differ in their order.
struct DhScrews {
  Eigen::Isometry3d on_x = Eigen::Isometry3d::Identity();  ///< Rx(alpha) Tx(a).
  Eigen::AngleAxisd theta;
  Eigen::Translation3d d;

  explicit DhScrews(const Setting& row) {
    const auto angle = [&](std::string_view key) {
      return row.Or(key, 0.0).Quantity(Dimension::kAngle, Sign::kAny);
    };
    on_x.rotate(Eigen::AngleAxisd(angle("alpha"), Eigen::Vector3d::UnitX()));
    on_x.translate(row.Or("a", 0.0).Length(Sign::kAny) * Eigen::Vector3d::UnitX());
    theta = Eigen::AngleAxisd(angle("theta"), Eigen::Vector3d::UnitZ());
    d = Eigen::Translation3d(0, 0, row.Or("d", 0.0).Length(Sign::kAny));
  }

  /// Whether the row's frame is the same in both conventions, wherever its joint stands.
  [[nodiscard]] bool Commute(Motion motion) const {
    const Eigen::Isometry3d on_z = theta * d;
    Eigen::Isometry3d moved = on_z;
    if (motion == Motion::kTurns) moved.rotate(Eigen::AngleAxisd(1, Eigen::Vector3d::UnitZ()));
    if (motion == Motion::kSlides) moved.translate(Eigen::Vector3d::UnitZ());
    return (on_x * on_z).isApprox(on_z * on_x) && (on_x * moved).isApprox(moved * on_x);
  }
};

void ReadMotion(const Setting& row, JointDescription& joint) {
  const std::string type =
      row.Or("type", "revolute").Choice({"revolute", "continuous", "prismatic", "fixed"});
  if (type != "fixed") joint.motion = type == "prismatic" ? Motion::kSlides : Motion::kTurns;
  if (type == "revolute" || type == "prismatic") {
    std::tie(joint.lower, joint.upper) = row.Require("limits").Interval(DimensionOf(joint.motion));
  } else if (const std::optional<Setting> limits = row.Find("limits")) {
    limits->Fail(fmt::format("does not apply to a {} joint; remove it", type));
  } else if (type == "continuous") {
    joint.lower = -std::numbers::pi;
    joint.upper = std::numbers::pi;
    joint.is_continuous = true;
  }
}

/// Adds a link below the last one.
void AppendDhLink(LinkDescription link, JointDescription joint, const Setting& row,
                  RobotDescription& robot) {
  const auto require_new = [&](const auto& items, const std::string& name, const char* key) {
    if (IndexOf(items, name) == kNone) return;
    const Setting given = row.Require(key);
    if (given.Name() == name) given.Expected("a new name");
    given.Fail(
        fmt::format("needs the name \"{}\" too, which an earlier row has; rename one", name));
  };
  require_new(robot.links, link.name, "link");
  require_new(robot.joints, joint.name, "joint");
  joint.child = static_cast<int>(robot.links.size());
  joint.parent = joint.child - 1;
  robot.links.push_back(std::move(link));
  robot.joints.push_back(std::move(joint));
}

/// Most textbooks and data sheets use the standard convention, and our default is the other.
void AssumeModified(const Setting& robot_table, const std::vector<bool>& row_differs) {
  if (std::ranges::count(row_differs, true) == 0) return;
  const std::string name = robot_table.Require("name").Name();
  Assumption reading = Declared("dh-convention", {name},
                                "names no dh_convention, so its rows are read as modified; "
                                "standard ones would be another arm");
  // In a modified table, frame 0 is nearly always put on the first joint's axis.
  if (!row_differs.front()) return robot_table.Assume(std::move(reading));
  reading.text +=
      ". Its first row has an alpha or an a, as is usual in a standard table. Set dh_convention = "
      "\"standard\" or \"modified\", and check the tip's pose with nearmiss inspect";
  robot_table.Warn(std::move(reading));
}

RobotDescription ReadDhRows(const Setting& rows, const std::optional<Setting>& convention,
                            const Setting& robot_table, std::string_view shapes_key,
                            double cylinder_tolerance) {
  RobotDescription robot;
  robot.dh_convention = convention ? convention->Choice({"modified", "standard"}) : "modified";
  const bool is_standard = robot.dh_convention == "standard";
  CheckLinkCount(rows.Items().size() * (is_standard ? 2 : 1), rows.place());
  std::vector<bool> row_differs;
  for (const Setting& row : rows.Items()) {
    row.AllowOnly({"link", "joint", "type", "alpha", "a", "theta", "d", "limits", "parts", "model",
                   "mass", "com"});
    const std::size_t number = row_differs.size() + 1;
    LinkDescription link{row.Or("link", fmt::format("link{}", number)).Name(), row.place()};
    JointDescription joint{row.Or("joint", fmt::format("joint{}", number)).Name(), row.place()};
    if (const auto shape_list = row.Find(shapes_key))
      link.shapes = ReadShapeList(*shape_list, cylinder_tolerance);
    if (row.Find("mass") || row.Find("com")) {
      link.mass = row.Require("mass").Quantity(Dimension::kMass, Sign::kNotNegative);
      link.p_LCom = row.Require("com").Vector(Dimension::kLength);
    }
    const DhScrews screws(row);
    ReadMotion(row, joint);
    row_differs.push_back(!screws.Commute(joint.motion));
    if (is_standard) {
      joint.X_PJ.rotate(screws.theta);
      AppendDhLink({link.name + "_proximal", row.place()}, joint, row, robot);
      joint = {joint.name + "_distal", row.place()};
      joint.X_PJ = screws.d * screws.on_x;
    } else {
      joint.X_PJ = screws.on_x;
      joint.X_PJ.rotate(screws.theta).translate(screws.d.vector());
    }
    AppendDhLink(std::move(link), std::move(joint), row, robot);
  }
  if (robot.links.empty()) rows.Expected("at least one row");
  if (!convention) AssumeModified(robot_table, row_differs);
  return robot;
}

}  // namespace

RobotDescription ReadDh(const Setting& robot_table, std::string_view shapes_key,
                        double cylinder_tolerance) {
  const Setting dh = robot_table.Require("dh");
  std::optional<Setting> convention = robot_table.Find("dh_convention");
  if (!dh.IsText()) return ReadDhRows(dh, convention, robot_table, shapes_key, cylinder_tolerance);
  Node document = ReadToml(dh.Path(), dh.place(), dh.inputs());
  const Setting top(document, "", dh.inputs());
  top.AllowOnly({"dh", "dh_convention"});
  if (const std::optional<Setting> own = top.Find("dh_convention")) {
    const std::string name = own->Choice({"modified", "standard"});
    if (convention && convention->Text() != name)
      convention->Expected(fmt::format("\"{}\", as {} says", name, dh.Path().filename().string()));
    convention = own;
  }
  return ReadDhRows(top.Require("dh"), convention, robot_table, shapes_key, cylinder_tolerance);
}

}  // namespace nearmiss
