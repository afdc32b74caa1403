#include "tests/support/flexing_arm.h"

#include <fmt/core.h>

#include <numbers>

#include "oracles/exact/kinematics.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

constexpr int kSegments = 40;

/// The loads of one state, acting on the nominal shape.
struct Loads {
  const Cell& cell;
  std::vector<Eigen::Isometry3d> X_WL;
  Eigen::Vector3d force_direction;
  Eigen::Vector3d moment_direction;

  /// The force, and the moment about `p_W`, of all that hangs from `top`.
  [[nodiscard]] std::pair<Eigen::Vector3d, Eigen::Vector3d> On(int top, const Eigen::Vector3d& p_W,
                                                               bool with_own_weight) const {
    Eigen::Vector3d force = Eigen::Vector3d::Zero();
    Eigen::Vector3d moment = Eigen::Vector3d::Zero();
    const auto add = [&](const Eigen::Vector3d& at, const Eigen::Vector3d& f) {
      force += f;
      moment += (at - p_W).cross(f);
    };
    for (int index = top; index < std::ssize(cell.links); ++index) {
      const Link& link = cell.links[index];
      if (CommonAncestor(cell, index, top) != top) continue;
      if (index != top || with_own_weight) add(X_WL[index] * link.p_LCom, link.weight_W);
      if (!link.load) continue;
      add(X_WL[index] * link.load->p_LQ, link.load->force * force_direction);
      moment += link.load->moment * moment_direction;
    }
    return {force, moment};
  }
};

/// Mostly an extreme, since that is where a bound fails.
double Swing(Dice& dice) {
  return dice.Below(4) == 0 ? dice.Between(-1, 1) : 2.0 * dice.Below(2) - 1;
}

/// How each cross-section of a link's boom, which lies along x, has moved in the link's frame.
std::vector<Eigen::Isometry3d> Bend(const Loads& loads, int index, const Eigen::Vector3d& sun) {
  const Link& link = loads.cell.links[index];
  std::vector<Eigen::Isometry3d> sections = {Eigen::Isometry3d::Identity()};
  if (!link.flex.boom) return sections;
  const Boom& boom = *link.flex.boom;
  const double length = boom.p_LEnd.x();
  const Eigen::Matrix3d R_LW = loads.X_WL[index].linear().transpose();
  for (int segment = 0; segment < kSegments; ++segment) {
    const Eigen::Vector3d p_L((segment + 0.5) * length / kSegments, 0, 0);
    const double beyond = length - p_L.x();
    const Eigen::Vector3d moment =
        R_LW * loads.On(index, loads.X_WL[index] * p_L, false).second +
        Eigen::Vector3d(beyond / 2, 0, 0).cross(R_LW * link.weight_W * beyond / length);
    const Eigen::Vector3d rate =
        moment.cwiseProduct(Eigen::Vector3d(boom.torsion_compliance, boom.bending_compliance,
                                            boom.bending_compliance)) +
        boom.thermal_curvature * Eigen::Vector3d::UnitX().cross(sun).normalized();
    sections.push_back(sections.back() * Eigen::Translation3d(p_L) *
                       Eigen::AngleAxisd(rate.norm() * length / kSegments, rate.normalized()) *
                       Eigen::Translation3d(-p_L));
  }
  return sections;
}

/// One motion that a pose error allows, in the frame of its point.
Eigen::Isometry3d DrawOffset(const PoseError& error, const std::vector<double>& q, Dice& dice) {
  const std::vector<PoseError::Row>& rows = error.rows;
  double value = error.joint == kNone ? 0 : q[error.joint];
  while (error.repeats && value < rows.front().value) value += 2 * std::numbers::pi;
  while (error.repeats && value > rows.back().value) value -= 2 * std::numbers::pi;
  PoseError::Size size = rows.front().size;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double share =
        std::clamp((value - rows[i - 1].value) / (rows[i].value - rows[i - 1].value), 0.0, 1.0);
    size.shift += share * (rows[i].size.shift - rows[i - 1].size.shift);
    size.turn += share * (rows[i].size.turn - rows[i - 1].size.turn);
  }
  const Eigen::Vector3d shift = size.shift * dice.Direction();
  return Eigen::Translation3d(error.p_LQ + shift) * Eigen::AngleAxisd(size.turn, dice.Direction()) *
         Eigen::Translation3d(-error.p_LQ);
}

}  // namespace

Cell FlexingArm(const std::string& deflection, bool skewed, const std::string& ball_xyz,
                const std::string& csv) {
  const std::string boom =
      "parts = [{ sphere = 0.05, repeat = { count = 9, xyz = [0.5, 0, 0] } }], mass = 20, com = "
      "[2, 0, 0]";
  Scratch scratch;
  scratch.Write("table.csv", csv);
  Cell cell = scratch
                  .Load(fmt::format(R"(
    [[obstacle]]
    name = "ball"
    sphere = 0.5
    xyz = {3}
    [[robot]]
    name = "arm"
    dh = [{{ type = "continuous", {0} }},
          {{ type = "continuous", a = 4, alpha = {2}, {0} }},
          {{ type = "prismatic", limits = [0, {2}], a = 4, alpha = {2} }},
          {{ type = "continuous", alpha = {2}, mass = 5, com = [1, 0, 0], parts = [{{ sphere = 0.05, xyz = [1, 0, 0] }}] }}]
    [robot.deflection]
    {1})",
                                    boom, deflection, skewed ? 1.1 : 0, ball_xyz))
                  .cell;
  for (Body& body : cell.bodies) body.model = body.truth;
  return cell;
}

std::vector<std::vector<Eigen::Vector4d>> DrawDeflectedState(const Cell& cell,
                                                             const std::vector<double>& q,
                                                             Dice& dice,
                                                             std::vector<Eigen::Isometry3d>* X_WE) {
  Loads loads{cell, {}, dice.Direction(), dice.Direction()};
  exact::PlaceLinks(cell, q, loads.X_WL);
  const Eigen::Vector3d sun = dice.Direction();
  std::vector<Eigen::Isometry3d> X_WL(cell.links.size(), Eigen::Isometry3d::Identity());
  std::vector<std::vector<Eigen::Isometry3d>> sections(cell.links.size(),
                                                       {Eigen::Isometry3d::Identity()});
  std::vector<double> scales(cell.links.size(), 1);
  // What a table from the base does to each link, in the world; and one from the parent to the
  // link's own body, whose near end may stay behind.
  std::vector<Eigen::Isometry3d> from_base = X_WL;
  std::vector<Eigen::Isometry3d> stays_behind = X_WL;
  const auto section_at = [&](int link, const Eigen::Vector3d& p_L) {
    const auto& boom = cell.links[link].flex.boom;
    return X_WL[link] *
           sections[link][boom ? std::lround(p_L.x() / boom->p_LEnd.x() * kSegments) : 0];
  };

  for (int index = 1; index < std::ssize(cell.links); ++index) {
    const Link& link = cell.links[index];
    const Eigen::Vector3d axis_W = loads.X_WL[index].linear() * link.axis;
    const auto [force, moment] = loads.On(index, loads.X_WL[index].translation(), true);
    const double give =
        link.flex.play * Swing(dice) +
        link.flex.compliance * axis_W.dot(link.motion == Motion::kSlides ? force : moment);
    Eigen::Isometry3d X_PL = loads.X_WL[link.parent].inverse() * loads.X_WL[index];
    X_PL.translation() *= scales[link.parent];
    if (link.motion == Motion::kSlides) X_PL.translate(give * link.axis);
    if (link.motion == Motion::kTurns) X_PL.rotate(Eigen::AngleAxisd(give, link.axis));
    X_WL[index] = section_at(link.parent, link.X_PJ.translation()) * X_PL;
    from_base[index] = from_base[link.parent];
    for (const PoseError& error : link.flex.pose_errors) {
      const Eigen::Isometry3d offset = DrawOffset(error, q, dice);
      if (error.kind == PoseError::Kind::kFromBase) {
        from_base[index] = loads.X_WL[index] * offset * loads.X_WL[index].inverse();
        continue;
      }
      X_WL[index] = error.is_above_joint
                        ? X_WL[link.parent] * offset * X_WL[link.parent].inverse() * X_WL[index]
                        : X_WL[index] * offset;
      if (error.kind == PoseError::Kind::kFromParent) stays_behind[index] = offset.inverse();
    }
    scales[index] = 1 + link.flex.strain * Swing(dice);
    sections[index] = Bend(loads, index, sun);
  }

  for (std::size_t link = 0; X_WE != nullptr && link < X_WL.size(); ++link)
    X_WE->push_back(X_WL[link] * sections[link].back());

  std::vector<std::vector<Eigen::Vector4d>> bodies;
  for (const Body& body : cell.bodies) {
    const Eigen::Vector3d shift = body.fixed_deflection * dice.Direction();
    bodies.emplace_back();
    for (const Shape& shape : body.truth) {
      const Eigen::Vector3d p_L = shape.X_BG.translation();
      const Eigen::Isometry3d& nominal = loads.X_WL[body.link];
      Eigen::Vector3d moved_L = nominal.inverse() * (from_base[body.link] * (nominal * p_L));
      if (p_L.x() < 2) moved_L = stays_behind[body.link] * moved_L;
      bodies.back().emplace_back()
          << section_at(body.link, p_L) * (scales[body.link] * moved_L) + shift,
          scales[body.link] * std::get<Sphere>(shape.geometry).radius;
    }
  }
  return bodies;
}

}  // namespace nearmiss::test
