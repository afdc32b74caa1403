#include "model/io/campaign/second_grasp.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/named.h"
#include "model/geometry/chain_gap.h"
#include "model/geometry/link_spheres.h"
#include "model/geometry/out_of_reach.h"
#include "model/geometry/rigid_groups.h"
#include "model/io/campaign/load_paths.h"
#include "model/io/cell_names.h"

namespace nearmiss {
namespace {

// Metres. Samplers close the chain to a hundredth of this.
constexpr double kFinestGraspTolerance = 1e-8;

/// Whether any joint or boom between the link and the world gives way under a load.
bool YieldsToLoad(const Cell& cell, int index) {
  for (; index != 0; index = cell.links[index].parent) {
    const Link& link = cell.links[index];
    const auto drives_it = [&](const Link& other) {
      return link.motion != Motion::kFixed && other.joint == link.joint &&
             other.flex.compliance > 0;
    };
    if (link.flex.boom || std::ranges::any_of(cell.links, drives_it)) return true;
  }
  return false;
}

/// The greatest distance, in any configuration, from point Q of a link to the origin of another.
double LeverBetween(const Cell& cell, int link, const Eigen::Vector3d& p_LQ, int other) {
  if (RigidRoot(cell, link) == RigidRoot(cell, other)) {
    const std::vector<Eigen::Isometry3d> X_WL = PlaceCellLinks(cell, ZeroPose(cell));
    return (X_WL[link] * p_LQ - X_WL[other].translation()).norm();
  }
  const int ancestor = CommonAncestor(cell, link, other);
  return LongestLever(cell, ancestor, link, p_LQ.norm()) + LongestLever(cell, ancestor, other, 0);
}

/// The same load, as it acts at a point that is `lever` away.
TipLoad MovedBy(const TipLoad& load, double lever) {
  return {.force = load.force, .moment = load.moment + lever * load.force};
}

void AddSizes(const TipLoad& more, TipLoad& sum) {
  sum.force += more.force;
  sum.moment += more.moment;
}

/// The tip loads on one holder's side of the chain, as they act at its origin.
TipLoad LoadsBeside(const Cell& cell, int holder, int other_holder) {
  const int ancestor = CommonAncestor(cell, holder, other_holder);
  TipLoad sum;
  for (int link = 0; link < std::ssize(cell.links); ++link) {
    const std::optional<TipLoad>& load = cell.links[link].load;
    // A parent comes before its children, so these hang from the holder's own joints.
    if (load && CommonAncestor(cell, link, holder) > ancestor)
      AddSizes(MovedBy(*load, LeverBetween(cell, link, load->p_LQ, holder)), sum);
  }
  return sum;
}

/// Adds a load that acts at point Q of the link. A link has one point for all its loads.
void AddLoad(const TipLoad& load, const Eigen::Vector3d& p_LQ, int index, Cell& cell) {
  if ((load.force == 0 && load.moment == 0) || !YieldsToLoad(cell, index)) return;
  std::optional<TipLoad>& sum = cell.links[index].load;
  if (!sum) sum = TipLoad{p_LQ};
  AddSizes(MovedBy(load, (sum->p_LQ - p_LQ).norm()), *sum);
}

/// Statics does not say how two arms share a load, so each is given all of the payload's weight and
/// of the other's tip loads, and all that they may strain against each other. G is the first
/// holder.
void ShareLoads(const Setting& table, const SecondGrasp& grasp, double weight, Cell& cell) {
  const int payload = cell.bodies[grasp.body].link;
  const int first = FirstHolder(cell, grasp);
  const std::vector<std::string> about = {cell.bodies[grasp.body].name};
  const std::optional<Setting> force = table.Find("force");
  const std::optional<Setting> moment = table.Find("moment");
  TipLoad strain;
  if (force) strain.force = force->Quantity(Dimension::kForce, Sign::kNotNegative);
  if (moment) strain.moment = moment->Quantity(Dimension::kMoment, Sign::kNotNegative);
  if (!YieldsToLoad(cell, first) && !YieldsToLoad(cell, grasp.holder)) {
    table.Assume(Declared("grasp-load", about,
                          "joins two arms that have no stiffness, so neither is taken to bend the "
                          "other, and the payload deflects with its first holder"));
    return;
  }
  if (!force || !moment) {
    table.Fail(
        "joins arms that bend, and each can load the other; give `force` and `moment`, the most "
        "with which they strain against each other at this grasp");
  }
  table.Assume(Declared(
      "grasp-load", about,
      fmt::format("says that the arms strain against each other with at most {:g} N and {:g} N m. "
                  "Each also bears all the payload's weight, and the other's tip loads",
                  strain.force, strain.moment)));

  const Eigen::Isometry3d X_HG = grasp.X_HB * cell.links[payload].X_PJ.inverse();
  const Eigen::Vector3d p_HCom = grasp.X_HB * cell.links[payload].p_LCom;
  AddSizes(MovedBy({.force = weight}, p_HCom.norm()), strain);
  TipLoad on_first = strain;
  TipLoad on_second = strain;
  AddSizes(LoadsBeside(cell, grasp.holder, first), on_first);
  AddSizes(MovedBy(LoadsBeside(cell, first, grasp.holder), X_HG.translation().norm()), on_second);
  AddLoad(on_first, grasp.X_HB.inverse().translation(), payload, cell);
  AddLoad(on_second, Eigen::Vector3d::Zero(), grasp.holder, cell);
}

void ReadSecondGrasp(const Setting& payload, const Setting& table,
                     const std::vector<RobotExtras>& robots, Cell& cell) {
  if (!payload.Find("grasped_by")) table.Fail("needs a first; give the payload `grasped_by`");
  table.AllowOnly({"by", "xyz", "rpy", "force", "moment", "tolerance"});
  const Setting by = table.Require("by");
  const auto [holder, robot] = ReadHolder(by, cell);
  SecondGrasp grasp{IndexOf(cell.bodies, payload.Require("name").Name()), holder, table.Pose()};
  const Body& body = cell.bodies[grasp.body];
  if (RigidRoot(cell, grasp.holder) == RigidRoot(cell, body.link))
    by.Expected("a link that a joint moves against the first holder");
  const Eigen::AlignedBox3d extent = TrueExtent(body);
  grasp.reach = extent.min().cwiseAbs().cwiseMax(extent.max().cwiseAbs()).norm();
  const Setting tolerance = table.Or("tolerance", grasp.tolerance);
  grasp.tolerance = tolerance.Length();
  if (grasp.tolerance < kFinestGraspTolerance) tolerance.Expected("at least 10 nm");

  double weight = cell.links[body.link].weight_W.norm();
  if (const double gravity = robots[robot].carried.gravity_W.norm(); gravity > 0) {
    weight = std::max(
        weight, gravity * payload.Require("mass").Quantity(Dimension::kMass, Sign::kNotNegative));
  }
  ShareLoads(table, grasp, weight, cell);
  cell.second_grasps.push_back(grasp);
}

}  // namespace

void ReadSecondGrasps(const Setting& top, const std::vector<RobotExtras>& robots, Cell& cell) {
  for (const Setting& payload : top.ItemsOf("payload")) {
    if (const std::optional<Setting> table = payload.Find("second_grasp"))
      ReadSecondGrasp(payload, *table, robots, cell);
  }
}

void CompleteSecondGrasps(CellDraft& draft, Inputs& inputs) {
  Cell& cell = draft.cell;
  for (const SecondGrasp& grasp : cell.second_grasps) {
    // Within the tolerance, the payload may go with either holder.
    if (HasDeflection(cell)) cell.bodies[grasp.body].fixed_deflection += grasp.tolerance;

    // Those bodies count as the holder that would be no pair with the payload if it hung there.
    Cell rehung = cell;
    Link& link = rehung.links[cell.bodies[grasp.body].link];
    link.parent = grasp.holder;
    link.X_PJ = grasp.X_HB;
    link.flex.strain = cell.links[grasp.holder].flex.strain;
    const std::vector<int> groups = FindRigidGroups(rehung);
    std::vector<Pair> kept;
    for (const Pair& pair : cell.pairs) {
      const int other = pair.a + pair.b - grasp.body;
      const bool is_held =
          (pair.a == grasp.body || pair.b == grasp.body) && cell.bodies[other].robot != kNone &&
          (groups[other] == groups[grasp.body] || cell.bodies[other].link == grasp.holder);
      if (!is_held || draft.notes.checked.contains({pair.a, pair.b}) ||
          pair.clearance > draft.oracle.clearance) {
        kept.push_back(pair);
        continue;
      }
      const std::vector<std::string> names = {cell.bodies[other].name,
                                              cell.bodies[grasp.body].name};
      cell.allowed.push_back({pair.a, pair.b, "second grasp"});
      draft.notes.pair_sources[{pair.a, pair.b}] = PairSource::kCampaign;
      inputs.Assume(Declared(
          "allowed-pair", names,
          fmt::format("{} holds {} in its second grasp, so they may touch.", names[0], names[1])));
    }
    cell.pairs = std::move(kept);
    std::ranges::sort(cell.allowed, {},
                      [](const AllowedPair& pair) { return std::pair(pair.a, pair.b); });
  }
}

}  // namespace nearmiss
