#include "model/io/robot/dh_table.h"

#include <fmt/core.h>

#include <numbers>

#include "base/named.h"
#include "model/io/robot/shape_list.h"

namespace nearmiss {
namespace {

Eigen::Isometry3d ReadOffset(const Setting& row) {
  const auto angle = [&](std::string_view key) {
    return row.Or(key, 0.0).Quantity(Dimension::kAngle, Sign::kAny);
  };
  Eigen::Isometry3d X_PJ = Eigen::Isometry3d::Identity();
  X_PJ.rotate(Eigen::AngleAxisd(angle("alpha"), Eigen::Vector3d::UnitX()));
  X_PJ.translate(row.Or("a", 0.0).Length(Sign::kAny) * Eigen::Vector3d::UnitX());
  X_PJ.rotate(Eigen::AngleAxisd(angle("theta"), Eigen::Vector3d::UnitZ()));
  X_PJ.translate(row.Or("d", 0.0).Length(Sign::kAny) * Eigen::Vector3d::UnitZ());
  return X_PJ;
}

void ReadMotion(const Setting& row, JointDescription& joint) {
  const std::string type =
      row.Or("type", "revolute").Choice({"revolute", "continuous", "prismatic", "fixed"});
  if (type != "fixed") joint.motion = type == "prismatic" ? Motion::kSlides : Motion::kTurns;
  if (type == "revolute" || type == "prismatic") {
    std::tie(joint.lower, joint.upper) =
        row.Require("limits").Interval(type == "revolute" ? Dimension::kAngle : Dimension::kLength);
  } else if (const std::optional<Setting> limits = row.Find("limits")) {
    limits->Fail(fmt::format("does not apply to a {} joint; remove it", type));
  } else if (type == "continuous") {
    joint.lower = -std::numbers::pi;
    joint.upper = std::numbers::pi;
    joint.is_continuous = true;
  }
}

}  // namespace

RobotDescription ReadDhTable(const Setting& rows, std::string_view shapes_key,
                             double cylinder_tolerance) {
  CheckLinkCount(rows.Items().size(), rows.place());
  RobotDescription robot;
  for (const Setting& row : rows.Items()) {
    row.AllowOnly({"link", "joint", "type", "alpha", "a", "theta", "d", "limits", "parts", "model",
                   "mass", "com"});
    const int index = static_cast<int>(robot.links.size());
    const Setting link_name = row.Or("link", fmt::format("link{}", index + 1));
    const Setting joint_name = row.Or("joint", fmt::format("joint{}", index + 1));
    if (IndexOf(robot.links, link_name.Name()) != kNone) link_name.Expected("a new name");
    if (IndexOf(robot.joints, joint_name.Name()) != kNone) joint_name.Expected("a new name");

    LinkDescription link{link_name.Name(), row.place()};
    if (const auto shape_list = row.Find(shapes_key))
      link.shapes = ReadShapeList(*shape_list, cylinder_tolerance);
    if (row.Find("mass") || row.Find("com")) {
      link.mass = row.Require("mass").Quantity(Dimension::kMass, Sign::kNotNegative);
      link.p_LCom = row.Require("com").Vector(Dimension::kLength);
    }
    robot.links.push_back(std::move(link));
    robot.joints.push_back({joint_name.Name(), row.place(), index - 1, index, ReadOffset(row)});
    ReadMotion(row, robot.joints.back());
  }
  if (robot.links.empty()) rows.Expected("at least one row");
  return robot;
}

}  // namespace nearmiss
