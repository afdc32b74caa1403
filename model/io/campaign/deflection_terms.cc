#include "model/io/campaign/deflection_terms.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <numbers>

#include "base/figures.h"
#include "model/io/campaign/deflection_table.h"
#include "model/io/campaign/mjcf_robot.h"

namespace nearmiss {
namespace {

double Magnitude(const Setting& table, std::string_view key, Dimension dimension) {
  const std::optional<Setting> value = table.Find(key);
  return value ? value->Quantity(dimension, Sign::kNotNegative) : 0;
}

/// A term that each joint has, with its dimension for turning and for sliding joints.
struct JointTerm {
  const char* key;
  Dimension turning;
  Dimension sliding;
  Sign sign;
  std::function<void(Link&, double)> apply;

  [[nodiscard]] Dimension For(Motion motion) const {
    return motion == Motion::kSlides ? sliding : turning;
  }
};

/// The term is a table by joint name, one value, or a list of one value for each kind of joint.
void ReadJointTerm(const Setting& table, const JointTerm& term, const MountedRobot& robot,
                   Cell& cell) {
  const std::optional<Setting> setting = table.Find(term.key);
  if (!setting) return;
  if (setting->IsTable()) {
    for (const Setting& entry : setting->Entries()) {
      const JointDescription& joint = robot.description.joints[robot.FindMovingJoint(entry)];
      const double value = entry.Quantity(term.For(joint.motion), term.sign);
      Link& link = cell.links[robot.links[joint.child]];
      if (link.motion == Motion::kFixed) {
        entry.Warn(
            Declared("locked-joint", {}, "does nothing, since a locked joint counts as fixed"));
      } else {
        term.apply(link, value);
      }
    }
    return;
  }
  const std::vector<Setting> values =
      setting->IsArray() ? setting->Items(2) : std::vector{*setting};
  if (!values.back().Measures(term.sliding)) (void)values.back().Quantity(term.turning, term.sign);
  for (const JointDescription& joint : robot.description.joints) {
    Link& link = cell.links[robot.links[joint.child]];
    if (link.motion == Motion::kFixed) continue;
    const Setting& value = link.motion == Motion::kSlides ? values.back() : values.front();
    if (setting->IsArray() || value.Measures(term.For(link.motion))) {
      term.apply(link, value.Quantity(term.For(link.motion), term.sign));
    } else {
      value.Warn(
          Declared("joint-term", {link.name},
                   fmt::format("does not cover joint \"{}\", whose unit differs; give a list, "
                               "[for turning joints, for sliding joints]",
                               joint.name)));
    }
  }
}

void ReadJointTerms(const Setting& table, const MountedRobot& robot, Cell& cell) {
  const auto add_play = [](Link& link, double play) { link.flex.play += play; };
  const auto set_stiffness = [](Link& link, double value) { link.flex.compliance = 1 / value; };
  using enum Dimension;
  for (const JointTerm& term :
       {JointTerm{"joint_error", kAngle, kLength, Sign::kNotNegative, add_play},
        JointTerm{"backlash", kAngle, kLength, Sign::kNotNegative, add_play},
        JointTerm{"joint_stiffness", kTurningStiffness, kSlidingStiffness, Sign::kPositive,
                  set_stiffness}}) {
    ReadJointTerm(table, term, robot, cell);
  }
}

std::vector<int> ReadTips(const Setting& table, const MountedRobot& robot) {
  std::vector<int> tips;
  if (const std::optional<Setting> names = table.Find("tip")) {
    for (const Setting& name : names->OneOrMany()) {
      tips.push_back(robot.FindLink(name.Text(), name));
    }
    if (tips.empty()) names->Expected("a link");
    return tips;
  }
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    if (std::ranges::count(robot.description.joints, link, &JointDescription::parent) == 0)
      tips.push_back(link);
  }
  if (tips.size() > 1) table.Fail("loads a robot with several ends; name the loaded link in `tip`");
  return tips;
}

/// Returns whether there is a load.
bool ReadTipLoad(const Setting& table, const MountedRobot& robot, Cell& cell) {
  TipLoad load{.force = Magnitude(table, "tip_force", Dimension::kForce),
               .moment = Magnitude(table, "tip_moment", Dimension::kMoment)};
  if (const auto offset = table.Find("tip_xyz")) load.p_LQ = offset->Vector(Dimension::kLength);
  if (load.force == 0 && load.moment == 0) {
    if (table.Find("tip")) ReadTips(table, robot);  // A wrong name is wrong without a load, too.
    return false;
  }
  for (const int tip : ReadTips(table, robot)) cell.links[robot.links[tip]].load = load;
  return true;
}

Eigen::Vector3d ReadGravity(const Setting& table, const MountedRobot& robot, Cell& cell) {
  const std::optional<Setting> gravity = table.Find("gravity");
  if (!gravity) return Eigen::Vector3d::Zero();
  Eigen::Vector3d gravity_W = gravity->Vector(Dimension::kAcceleration);
  std::vector<std::string> massless;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const LinkDescription& described = robot.description.links[i];
    if (described.mass_flaw) throw InputError(*described.mass_flaw);
    cell.links[robot.links[i]].weight_W = described.mass * gravity_W;
    cell.links[robot.links[i]].p_LCom = described.p_LCom;
    if (described.mass == 0 && !described.shapes.empty())
      massless.push_back(cell.links[robot.links[i]].name);
  }
  if (!massless.empty()) {
    gravity->Warn(
        Declared("no-mass", massless,
                 fmt::format("does not act on links with no mass: {}", fmt::join(massless, ", "))));
  }
  return gravity_W;
}

Eigen::Vector3d FarthestChild(const RobotDescription& robot, int link) {
  Eigen::Vector3d p_LEnd = Eigen::Vector3d::Zero();
  for (const JointDescription& joint : robot.joints) {
    if (joint.parent == link && joint.X_PJ.translation().norm() > p_LEnd.norm())
      p_LEnd = joint.X_PJ.translation();
  }
  return p_LEnd;
}

void ReadBoom(const Setting& entry, const Setting& table, const MountedRobot& robot, Cell& cell) {
  entry.AllowOnly(
      {"bending_stiffness", "torsional_stiffness", "diameter", "thermal_expansion", "from", "to"});
  const int described = robot.FindLink(entry.key(), entry);
  Boom boom{.p_LEnd = FarthestChild(robot.description, described)};
  // A standard DH row is two links. The second is at its far end, and the first holds its length.
  const bool is_distal = robot.description.dh_convention == "standard" && described % 2 == 1;
  if (is_distal) boom = {robot.description.JointAbove(described).X_PJ.inverse().translation()};
  if (const auto from = entry.Find("from")) boom.p_LRoot = from->Vector(Dimension::kLength);
  if (const auto to = entry.Find("to")) boom.p_LEnd = to->Vector(Dimension::kLength);
  if (boom.p_LRoot == boom.p_LEnd) entry.Fail("has no length; give its far end in `to`");
  const auto compliance = [&](std::string_view key) {
    return 1 / entry.Require(key).Quantity(Dimension::kBeamStiffness, Sign::kPositive);
  };
  boom.bending_compliance = compliance("bending_stiffness");
  boom.torsion_compliance = compliance("torsional_stiffness");

  const double expansion = Magnitude(entry.Find("thermal_expansion") ? entry : table,
                                     "thermal_expansion", Dimension::kExpansion);
  if (const double gradient = Magnitude(table, "temperature_gradient", Dimension::kTemperature)) {
    boom.thermal_curvature =
        expansion * gradient / entry.Require("diameter").Length(Sign::kPositive);
  }
  Flex& flex = cell.links[robot.links[described]].flex;
  flex.strain = expansion * Magnitude(table, "temperature_change", Dimension::kTemperature);
  flex.boom = boom;
  if (is_distal) cell.links[robot.links[described - 1]].flex.strain = flex.strain;
}

void ReadThermalGrowth(const Setting& table, const MountedRobot& robot, Cell& cell) {
  if (!table.Find("temperature_change") && !table.Find("temperature_gradient")) return;
  const double strain =
      table.Require("thermal_expansion").Quantity(Dimension::kExpansion, Sign::kNotNegative) *
      Magnitude(table, "temperature_change", Dimension::kTemperature);
  for (const int link : robot.links) cell.links[link].flex.strain = strain;
}

}  // namespace

CarriedTerms ReadDeflection(const Setting& table, const MountedRobot& robot, Cell& cell) {
  table.AllowOnly({"fixed", "joint_error", "backlash", "joint_stiffness", "tip", "tip_xyz",
                   "tip_force", "tip_moment", "gravity", "booms", "thermal_expansion",
                   "temperature_change", "temperature_gradient", "tables"});
  ReadJointTerms(table, robot, cell);
  ReadThermalGrowth(table, robot, cell);
  const std::vector<Setting> booms = table.EntriesOf("booms");
  for (const Setting& entry : booms) ReadBoom(entry, table, robot, cell);
  for (const Setting& entry : table.EntriesOf("tables")) ReadDeflectionTable(entry, robot, cell);
  const bool has_tip_load = ReadTipLoad(table, robot, cell);
  CarriedTerms terms{Magnitude(table, "fixed", Dimension::kLength),
                     ReadGravity(table, robot, cell)};

  // Half a term would pass for an assessed worst case while adding nothing to it.
  const bool is_loaded = has_tip_load || !terms.gravity_W.isZero();
  if (is_loaded && booms.empty() && !table.Find("joint_stiffness")) {
    table.Fail("has a load but nothing that yields to it; add joint_stiffness or booms");
  }
  const bool bows = table.Find("temperature_gradient").has_value();
  if (bows && booms.empty()) table.Fail("has a temperature_gradient but no booms; add them");
  const bool names_load =
      table.Find("tip_force") || table.Find("tip_moment") || table.Find("gravity");
  if (!names_load && (table.Find("joint_stiffness") || (!booms.empty() && !bows))) {
    table.Fail("has a stiffness but no load; add tip_force, tip_moment or gravity");
  }
  if (table.Find("thermal_expansion") && !bows && !table.Find("temperature_change")) {
    table.Fail("has a thermal_expansion but no temperature; add temperature_change");
  }
  return terms;
}

std::vector<PoseError> ReadUncertainty(const Setting& table, const std::string& subject) {
  const std::optional<Setting> given = table.Find("uncertainty");
  if (!given) return {};
  given->AllowOnly({"translation", "rotation", "about"});
  const std::optional<Setting> about = given->Find("about");
  if (about && !given->Find("rotation")) about->Fail("is the centre of a `rotation`; add that");
  if (given->Entries().empty()) given->Fail("is empty; add translation or rotation");
  const PoseError::Size size{Magnitude(*given, "translation", Dimension::kLength),
                             Magnitude(*given, "rotation", Dimension::kAngle)};
  if (size.turn > std::numbers::pi)
    given->Require("rotation").Expected("at most half a turn; a bare number is in radians");
  PoseError error{.rows = {{0, size}}};
  if (about) error.p_LQ = about->Vector(Dimension::kLength);
  if (size.shift == 0 && size.turn == 0) return {};
  std::vector<std::string> parts;
  if (size.shift > 0) parts.push_back("shifted by " + FormatLength(size.shift));
  if (size.turn > 0) {
    parts.push_back(fmt::format("turned by {:.3g} deg about {}", size.turn * 180 / std::numbers::pi,
                                about ? fmt::format("its point ({:.6g}, {:.6g}, {:.6g}) m",
                                                    error.p_LQ.x(), error.p_LQ.y(), error.p_LQ.z())
                                      : "its origin"));
  }
  table.inputs().Assume(Declared("pose-uncertainty", {table.Require("name").Name()},
                                 fmt::format("{} may be {}.", subject, fmt::join(parts, " and "))));
  return {error};
}

void ReadBaseUncertainty(const Setting& table, const MountedRobot& robot, Cell& cell) {
  for (PoseError& error : ReadUncertainty(table, "The base of " + robot.name)) {
    // A base may have a joint and an offset, as the first of a list of DH rows does.
    error.is_above_joint = true;
    // In an MJCF file the parent is that file's world, which is placed already.
    if (!robot.description.mjcf) error.p_LQ = table.Pose() * error.p_LQ;
    for (const int base : BaseLinks(robot.description))
      cell.links[robot.links[base]].flex.pose_errors.push_back(error);
  }
}

}  // namespace nearmiss
