#include "harness/load/campaign_file.h"

#include <gmock/gmock.h>

#include <numbers>

#include "base/named.h"
#include "base/text.h"
#include "model/io/robot/robot_description.h"
#include "oracles/exact/kinematics.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kPi = std::numbers::pi;

// Eight lines.
const std::string kCell = R"([[obstacle]]
name = "wall"
box = [1, 1, 1]
[[robot]]
name = "arm"
dh = [{ d = 1, limits = [-2, 2], parts = [{ sphere = 0.1 }] },
      { alpha = "90 deg", a = 2, d = 0.5, limits = [-2, 2], parts = [{ sphere = 0.1 }] },
      { type = "prismatic", a = 3, limits = [0, 1], parts = [{ sphere = 0.1 }] }]
)";

Eigen::Isometry3d PoseOf(const Cell& cell, const std::string& body, const std::vector<double>& q) {
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  return X_WL[cell.bodies.at(IndexOf(cell.bodies, body)).link];
}

TEST(CampaignFile, DhRowsFollowTheModifiedConvention) {
  const Cell cell = Scratch().Load(kCell).cell;
  // Joint 2 turns about -y of link 1, which joint 1 has turned onto +x.
  const Eigen::Vector3d expected(0.5 + 0.25, 2 + 3 * std::cos(0.3), 1 + 3 * std::sin(0.3));
  EXPECT_TRUE(PoseOf(cell, "arm/link3", {kPi / 2, 0.3, 0.25}).translation().isApprox(expected));
}

TEST(CampaignFile, DefaultsAreThoseOfTheInterface) {
  const Campaign campaign = Scratch().Load(kCell + "[oracle]\nclearance = '5 mm'");
  EXPECT_EQ(campaign.checker.margin, 0);
  EXPECT_TRUE(campaign.checker.envelope);
  EXPECT_DOUBLE_EQ(campaign.oracle.distance_cap, 0.025);
  EXPECT_EQ(campaign.oracle.cylinder_tolerance, 1e-5);
  EXPECT_EQ(campaign.acceptance.limits.at("min_hazards"), 100);
  EXPECT_EQ(campaign.acceptance.limits.at("max_masked_misses"), 0);
  EXPECT_THAT(campaign.resolved_text, HasSubstr("min_clear_samples = 100"));
  EXPECT_THAT(campaign.resolved_text, HasSubstr("audit_share = 0.03\n"));
}

TEST(CampaignFile, BadValuesNameFileLineKeyAndRemedy) {
  for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
           {"[checker]\nmargn = 1", "checker.margn is an unknown key; did you mean \"margin\"?"},
           {"[checker]\nmargin = -0.002", "checker.margin is -0.002; expected a finite value >= 0"},
           {"[checker]\nmargin = nan", "expected a length"},
           {"[checker]\nmargin = '5 deg'", "expected a length"},
           {"[checker]\nmargin = '5'", "expected a length"},
           {"[checker]\nkind = 'fc'", "did you mean \"fcl\"?"},
           {"[checker]\nskin = '1 mm'", "\"fcl\" only"},
           {"[checker]\nmargin = = 1", "column"},
           {"[[sampler]]\ncount = 1.5\nkind = 'random'", "whole number"},
           {"[[sampler]]\nstep = 0\nkind = 'sweep'", "> 0"},
           {"[[sampler]]\nfile = 'absent.csv'\nkind = 'list'", "absent.csv"},
           {"[pairs]\nallow = [['arm/link9', 'wall']]", "matches no body"},
           {"[[obstacle]]\nname = 'wall'\nsphere = 1", "a new name"},
           {"[[obstacle]]\nsphere = 1\nbox = [1, 1, 1]\nname = 'b'", "second shape"},
           {"\nlimits = { joint1 = [1, -1] }", "the lesser first"},
           {"\nlocked = { joint = 0 }", "did you mean \"joint1\"?"},
           {"\ndeflection = { tip_force = 1 }", "nothing that yields"},
           {"\ndeflection = { joint_stiffness = 1 }", "no load"},
           {"\ndeflection = { joint_error = '1 kg' }", "expected an angle"},
           {"[[acceptance.waiver]]\nexpires = '2030-02-30'\nfinding = 'x'\nreason = 'y'",
            "a date"}}) {
    EXPECT_THAT(ErrorOf([&text = lines] { Scratch().Load(kCell + text); }),
                AllOf(HasSubstr("campaign.toml:10: "), HasSubstr(message)));
  }
  EXPECT_THAT(ErrorOf([] { Scratch().Load("name = 'x'"); }), HasSubstr("no robot"));
}

TEST(CampaignFile, OverridesReachByKeyPositionNameAndStar) {
  Scratch scratch;
  const Campaign campaign =
      scratch.Load(kCell + "[[sampler]]\nkind = 'random'",
                   {"checker.margin=5mm", "sampler[0].count=1e3", "obstacle.wall.xyz=[1, 2, 3]",
                    "robot.*.deflection.fixed=\"2 mm\""});
  EXPECT_EQ(campaign.checker.margin, 0.005);
  EXPECT_EQ(MakeSampler(campaign, 0)->planned_samples(), 1000);
  EXPECT_EQ(PoseOf(campaign.cell, "wall", {0, 0, 0}).translation(), Eigen::Vector3d(1, 2, 3));
  EXPECT_EQ(campaign.cell.bodies[0].fixed_deflection, 0.002);
  EXPECT_THAT(ErrorOf([&] { scratch.Load(kCell, {"checker.margn=1"}); }),
              HasSubstr("--set checker.margn=1: "));
  EXPECT_THAT(ErrorOf([&] { scratch.Load(kCell, {"robot.1.name=x"}); }),
              HasSubstr("no entry \"1\""));
}

TEST(CampaignFile, ExtendedFilesKeepTheirPathsEvenInTheResolvedText) {
  Scratch scratch;
  scratch.Write("base/m.obj", "v 7 0 0\nf 1 1 1\n");
  scratch.Write("base/cell.toml", kCell + "[[obstacle]]\nname = 'speck'\nmesh = 'm.obj'");
  const Campaign first =
      scratch.Load("extends = 'base/cell.toml'\n[[obstacle]]\nname = 'speck'\nscale = 2");
  const Campaign again = scratch.Load(first.resolved_text);
  EXPECT_EQ(again.resolved_text, first.resolved_text);
  EXPECT_EQ(std::get<Mesh>(again.cell.bodies.back().truth[0].geometry).data->vertices[0].x(), 14);
  EXPECT_THAT(ErrorOf([&] { scratch.Load("extends = 'campaign.toml'"); }), HasSubstr("circle"));
}

TEST(CampaignFile, MarginsAreGlobalThenPerBodyThenPerPair) {
  const Cell cell = Scratch()
                        .Load(kCell + R"([checker]
    margin = 0.01
    body_margins = { "arm/link3" = 0.03 }
    [[pairs.rule]]
    bodies = ["wall", "*3"]
    margin = 0
    clearance = 0.004
    deflection = 0.002)")
                        .cell;
  std::vector<double> margins;
  std::ranges::transform(cell.pairs, std::back_inserter(margins), &Pair::margin);
  EXPECT_THAT(margins, ElementsAre(0.03, 0.01, 0.01, 0));  // 1-3, then each link with the wall.
  EXPECT_EQ(cell.pairs.back().clearance, 0.004);
  EXPECT_EQ(cell.pairs.back().deflection, 0.002);
}

TEST(CampaignFile, PayloadsAreGraspedOrAddSixJoints) {
  const Cell cell = Scratch()
                        .Load(kCell + R"(deflection.fixed = 0.002
    [[payload]]
    name = "held"
    grasped_by = "arm/link1"
    xyz = [1, 0, 0]
    parts = [{ sphere = 0.1, xyz = [1, 0, 0], repeat = { count = 4, rpy = [0, 0, "90 deg"] } }]
    [[payload]]
    name = "loose"
    sphere = 0.1
    xyz = [0, 0, 5]
    free = { x = [0, 1], y = [0, 2], z = [0, 3] })")
                        .cell;
  ASSERT_THAT(NamesOf(cell.joints),
              ElementsAre("arm/joint1", "arm/joint2", "arm/joint3", "loose/x", "loose/y", "loose/z",
                          "loose/roll", "loose/pitch", "loose/yaw"));
  const std::vector q = {kPi / 2, 0.0, 0.0, 1.0, 2.0, 3.0, kPi / 2, 0.0, kPi / 2};
  EXPECT_TRUE(PoseOf(cell, "held", q).translation().isApprox(Eigen::Vector3d(0, 1, 1)));
  EXPECT_TRUE(
      (PoseOf(cell, "loose", q) * Eigen::Vector3d(0, 0, 1)).isApprox(Eigen::Vector3d(2, 2, 8)));
  const Body& held = cell.bodies[IndexOf(cell.bodies, "held")];
  EXPECT_EQ(held.fixed_deflection, 0.002);
  EXPECT_TRUE(held.truth.at(3).X_BG.translation().isApprox(Eigen::Vector3d(0, -1, 0)));
}

TEST(CampaignFile, AJointErrorInDegreesWarnsOfSlidingJoints) {
  EXPECT_THAT(Scratch().Load(kCell + "deflection.joint_error = '1 deg'").warnings,
              ElementsAre(HasSubstr("joint3")));
  const Cell cell = Scratch().Load(kCell + "deflection.joint_error = ['1 mrad', '2 mm']").cell;
  EXPECT_EQ(cell.links[1].flex.play, 0.001);
  EXPECT_EQ(cell.links[3].flex.play, 0.002);
}

TEST(Wildcards, StandForAnyRunOfCharacters) {
  EXPECT_TRUE(MatchesWildcard("*/link*3", "left/link_13"));
  EXPECT_TRUE(MatchesWildcard("a*", "a"));
  EXPECT_FALSE(MatchesWildcard("ab*ba", "aba"));
  EXPECT_FALSE(MatchesWildcard("*/link1", "left/link10"));
}

}  // namespace
}  // namespace nearmiss::test
