#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/named.h"
#include "model/geometry/out_of_reach.h"
#include "oracles/exact/deflection.h"
#include "oracles/exact/kinematics.h"
#include "oracles/exact/oracle.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/flexing_arm.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

constexpr const char* kBeside = "[9, 3, 0]";
constexpr const char* kAhead = "[12, 0, 0]";
constexpr const char* kBelow = "[9, 0, -3]";
const std::vector<double> kStretched(4, 0.0);

struct Term {
  std::string name;
  std::string keys;
  const char* ball;  ///< Where the term moves the stretched tip.
  std::string csv = {};
};

void PrintTo(const Term& term, std::ostream* out) { *out << term.name; }

const std::string kForce = "tip_force = 50\ntip_xyz = [1, 0, 0]\n";
const std::string kAllTerms =
    "fixed = 0.002\njoint_error = 0.001\njoint_stiffness = 1e6\ntip_moment = 100\ngravity = [0, 0, "
    "-9.81]\n"
    "thermal_expansion = 2e-5\ntemperature_change = 100\ntemperature_gradient = 10\n" +
    kForce + kBooms;

const std::vector<Term> kTerms = {
    {"Fixed", "fixed = 0.002", kBeside},
    {"JointError", "joint_error = 0.001", kBeside},
    {"Backlash", "backlash = { joint2 = '0.1 deg' }", kBeside},
    {"JointFlexureUnderForce", "joint_stiffness = 1e6\n" + kForce, kBeside},
    {"JointFlexureUnderMoment", "joint_stiffness = 1e6\ntip_moment = 100", kBeside},
    {"JointFlexureUnderGravity", "joint_stiffness = 1e6\ngravity = [0, 9.81, 0]", kBeside},
    {"BoomFlexureUnderForce", kForce + kBooms, kBelow},
    {"BoomFlexureUnderMoment", "tip_moment = 100" + kBooms, kBelow},
    {"BoomFlexureUnderGravity", "gravity = [0, 0, -9.81]" + kBooms, kBelow},
    {"ThermalGrowth", "thermal_expansion = 2e-5\ntemperature_change = 100", kAhead},
    {"ThermalBowing", "thermal_expansion = 2e-6\ntemperature_gradient = 40" + kBooms, kBelow},
    {"UncertainBase", kUncertainBase, kBeside},
    {"UncertainObstacle", kUncertainBall, kBeside},
    {"UncertainGrasp", kUncertainGrasp, "[8.5, 2.5, 0]"},
    {"CasesFromParent", TableKeys("parent"), kBeside, kCaseRows},
    {"CasesFromBase", TableKeys("base"), kBeside, kCaseRows},
    {"AnglesFromParent", TableKeys("parent", ", joint = 'joint2'"), kBeside, kAngleRows},
    {"AnglesFromBase", TableKeys("base", ", joint = 'joint2'"), kBeside, kAngleRows},
};

double Distance(const std::vector<Eigen::Vector4d>& a, const std::vector<Eigen::Vector4d>& b) {
  double least = kInfinity;
  for (const Eigen::Vector4d& x : a) {
    for (const Eigen::Vector4d& y : b)
      least = std::min(least, (x - y).head<3>().norm() - x.w() - y.w());
  }
  return least;
}

void ExpectSound(const std::string& keys, const std::string& csv = "") {
  const Cell cell = FlexingArm(keys, true, "[3, 1, -2]", csv);
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
  runtime::RuntimeChecker checker(cell, true);
  const std::vector<double> everywhere = BoundDeflectionsEverywhere(cell);
  Dice dice(1);
  double closest_call = 0;
  for (int pose = 0; pose < 150; ++pose) {
    const std::vector<double> q = dice.Configuration(cell);
    std::vector<PairTruth> truths;
    for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
      truths.push_back(oracle.Measure(q, pair));
      ASSERT_GE(checker.Measure(q, pair).value().allowance, truths.back().deflection - 1e-12);
      ASSERT_GE(everywhere[pair], truths.back().deflection - 1e-12);
    }
    for (int state = 0; state < 20; ++state) {
      const auto bodies = DrawDeflectedState(cell, q, dice);
      for (std::size_t i = 0; i < truths.size(); ++i) {
        const double approach =
            truths[i].distance -
            std::max(0.0, Distance(bodies[cell.pairs[i].a], bodies[cell.pairs[i].b]));
        ASSERT_LE(approach, truths[i].deflection + 1e-9) << "pose " << pose << ", pair " << i;
        if (truths[i].deflection > 0)
          closest_call = std::max(closest_call, approach / truths[i].deflection);
      }
    }
  }
  EXPECT_GT(closest_call, 0.3) << "the states hardly deflect, so they test nothing";
}

/// The oracle skips pairs by the cheap bound, so one that is too small would hide a hazard.
void ExpectCheapBoundsHold(const Cell& cell) {
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  exact::DeflectionBound bound(*exact_cell);
  exact::Oracle oracle(exact_cell, 1);
  Dice dice(4);
  std::vector<double> q = dice.Configuration(cell);
  std::vector<Eigen::Isometry3d> X_WL;
  for (std::size_t pose = 0; pose < 60; ++pose) {
    q[pose % q.size()] =
        dice.Configuration(cell)[pose % q.size()];  // So that some of it is reused.
    exact::PlaceLinks(cell, q, X_WL);
    bound.Update(q, X_WL);
    double least = 1;
    for (int index = 0; index < std::ssize(cell.pairs); ++index) {
      const Pair& pair = cell.pairs[index];
      const PairTruth truth = oracle.Measure(q, index);
      const double most = bound.AtMost(
          pair, CommonAncestor(cell, cell.bodies[pair.a].link, cell.bodies[pair.b].link));
      ASSERT_GE(most, truth.deflection - 1e-12) << "pose " << pose << ", pair " << index;
      ASSERT_LE(most, bound.AtMost(pair.a) + bound.AtMost(pair.b));
      least = std::min(least, truth.distance - truth.deflection);
    }
    ASSERT_NEAR(oracle.Judge(q).readings[kWorstCase].distance, least, 1e-9) << "pose " << pose;
  }
}

using DeflectionTerm = testing::TestWithParam<Term>;

TEST_P(DeflectionTerm, NoDeflectedStateComesNearerAndTheCheckerAllowsAsMuch) {
  ExpectSound(GetParam().keys, GetParam().csv);
}

TEST_P(DeflectionTerm, TheCheapBoundOfAPairIsNeverTooSmall) {
  ExpectCheapBoundsHold(FlexingArm(GetParam().keys, true, "[3, 1, -2]", GetParam().csv));
}

TEST_P(DeflectionTerm, IsTightOnAStretchedArm) {
  const Cell cell = FlexingArm(GetParam().keys, false, GetParam().ball, GetParam().csv);
  const Pair& tip = cell.pairs.back();
  const PairTruth truth = exact::Oracle(exact::MakeExactCell(cell, 1e-5), 0)
                              .Measure(kStretched, static_cast<int>(cell.pairs.size()) - 1);
  Dice dice(2);
  double worst = 0;
  for (int state = 0; state < 2000; ++state) {
    const auto bodies = DrawDeflectedState(cell, kStretched, dice);
    worst = std::max(worst, truth.distance - Distance(bodies[tip.a], bodies[tip.b]));
  }
  std::cout << "bound / worst state = " << truth.deflection / worst << "\n";
  EXPECT_GE(truth.deflection, worst - 1e-9);
  EXPECT_LE(truth.deflection, 1.5 * worst);
}

INSTANTIATE_TEST_SUITE_P(Terms, DeflectionTerm, testing::ValuesIn(kTerms),
                         testing::PrintToStringParamName());

TEST(Deflection, AllTermsTogetherAreSound) { ExpectSound(kAllTerms); }

TEST(Deflection, TablesAndUncertaintiesAreSoundAmongTheOtherTerms) {
  const std::string poses = kUncertainBase + kUncertainBall + kUncertainGrasp;
  for (const char* relative_to : {"parent", "base"}) {
    const std::string table = TableKeys(relative_to, ", joint = 'joint2'");
    ExpectSound(fmt::format("{}{}{}", kAllTerms, table, poses), kAngleRows);
  }
}

/// The rows that an analyst would write for one deflected state.
std::string RowsOf(const Cell& cell, const std::vector<double>& q,
                   const std::vector<Eigen::Isometry3d>& X_WE, bool from_base) {
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  std::string csv = "link,ux,uy,uz,rotx,roty,rotz\n";
  for (const std::string name : {"link1", "link2", "link4"}) {
    const int link = IndexOf(cell.links, "arm/" + name);
    const int from = from_base ? 0 : cell.links[link].parent;
    const Eigen::Isometry3d X_FL = X_WL[from].inverse() * X_WL[link];
    const Eigen::Isometry3d X_FE = X_WE[from].inverse() * X_WE[link];
    const Eigen::Vector3d p_LQ(name == "link4" ? 0 : 4, 0, 0);
    const Eigen::Vector3d shift = X_FE * p_LQ - X_FL * p_LQ;
    const Eigen::AngleAxisd turn(X_FE.linear() * X_FL.linear().transpose());
    const Eigen::Vector3d turn_F = turn.angle() * turn.axis();
    csv += fmt::format("{},{},{}\n", name, fmt::join(shift, ","), fmt::join(turn_F, ","));
  }
  return csv;
}

TEST(Deflection, ATableOfTheEndsOfBentBoomsCoversEveryPairOfThatState) {
  const Cell bending = FlexingArm("tip_moment = 300" + kBooms, true, "[3, 1, -2]");
  Dice dice(4);
  for (const bool from_base : {false, true}) {
    double closest_call = 0;
    for (int pose = 0; pose < 40; ++pose) {
      const std::vector<double> q = dice.Configuration(bending);
      std::vector<Eigen::Isometry3d> X_WE;
      const auto bodies = DrawDeflectedState(bending, q, dice, &X_WE);
      const Cell cell =
          FlexingArm(TableKeys(from_base ? "base" : "parent") + "[pairs]\ncheck = [['*', '*']]",
                     true, "[3, 1, -2]", RowsOf(bending, q, X_WE, from_base));
      ASSERT_EQ(cell.pairs.size(), 6);
      exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
      for (int i = 0; i < std::ssize(cell.pairs); ++i) {
        const PairTruth truth = oracle.Measure(q, i);
        const double approach = truth.distance - std::max(0.0, Distance(bodies[cell.pairs[i].a],
                                                                        bodies[cell.pairs[i].b]));
        ASSERT_LE(approach, truth.deflection + 1e-9) << "pose " << pose << ", pair " << i;
        closest_call = std::max(closest_call, approach / truth.deflection);
      }
    }
    EXPECT_GT(closest_call, 0.3);
  }
}

double Bound(const std::string& keys, int pair, const std::string& csv = "") {
  return exact::Oracle(exact::MakeExactCell(FlexingArm(keys, false, kBeside, csv), 1e-5), 0)
      .Measure(kStretched, pair)
      .deflection;
}

TEST(Deflection, FollowsTheClosedForms) {
  // The pairs are link 1 with the tool, then links 1, 2 and the tool with the ball.
  EXPECT_DOUBLE_EQ(Bound("fixed = 0.002", 0), 0.004);
  EXPECT_DOUBLE_EQ(Bound("fixed = 0.002", 3), 0.002);
  const std::string error = "joint_error = [0.001, 0]";
  EXPECT_NEAR(Bound(error, 3), 0.001 * (9.05 + 5.05 + 1.05), 1e-15);
  EXPECT_NEAR(Bound(error, 0), 0.001 * (5.05 + 1.05), 1e-15);  // Joint 1 is above both.
}

TEST(Deflection, OfPoseErrorsFollowsTheClosedForms) {
  // The pairs are as above. The tool reaches 9.05 m from the base, and link 1 4.05 m from its end.
  EXPECT_NEAR(Bound(kUncertainBase, 3), 0.002 + 0.001 * 10.05, 1e-15);
  EXPECT_EQ(Bound(kUncertainBase, 0), 0);  // It carries both.
  EXPECT_NEAR(Bound(kUncertainBall, 3), 0.002 + 0.01 * 3.5, 1e-15);

  const std::string rows =
      "link,case,dx [mm],dy [mm],dz [mm],rotation [mrad]\n"
      "link1,a,3,0,-4,1\nlink1,b,0,2,0,2\nlink2,a,0,20,0,4\n";
  const double link1 = 0.007 + 0.003 * 4.05;
  const double tool_by_link1 = 0.007 + 0.003 * 5.05;
  const double tool_by_link2 = 0.02 + 0.004 * 1.05;
  EXPECT_NEAR(Bound(TableKeys("parent"), 3, rows), tool_by_link1 + tool_by_link2, 1e-15);
  EXPECT_NEAR(Bound(TableKeys("parent"), 0, rows), link1 + tool_by_link1 + tool_by_link2, 1e-15);
  EXPECT_NEAR(Bound(TableKeys("base"), 3, rows), tool_by_link2, 1e-15);
  EXPECT_NEAR(Bound(TableKeys("base"), 0, rows), link1 + tool_by_link2, 1e-15);
  EXPECT_NEAR(Bound(TableKeys("base", ", cases = 'apart', factor = 2"), 1, rows),
              2 * (0.005 + 0.002 * 4.05), 1e-15);
  // The near end of link 2 turns with link 1.
  EXPECT_NEAR(Bound(TableKeys("base"), 2, "link,usum,rotsum\nlink1,0.01,0.003\nlink2,0,0\n"),
              0.003 * 4.05, 1e-15);
}

TEST(Deflection, FromTheBaseAddsNothingBetweenLinksThatRideOnOneRow) {
  const std::string keys =
      "tables.t = { file = 'table.csv', relative_to = 'base' }\n[pairs]\ncheck = [['*', '*']]";
  const std::string rows = "link,usum,rotsum\nlink1,0.01,0\n";
  const int link2_and_tool = 3;
  EXPECT_EQ(Bound(keys, link2_and_tool, rows), 0);
  EXPECT_DOUBLE_EQ(Bound(keys, link2_and_tool, rows + "link4,0.03,0\n"), 0.04);
}

TEST(Deflection, IsLinearBetweenRowsAndRepeatsWithAContinuousJoint) {
  const Cell cell = FlexingArm(TableKeys("parent", ", joint = 'joint2'"), false, kBeside,
                               "link;case;joint2 [deg];displacement [mm];rotation\n"
                               // One case, in three spellings that look the same.
                               "link1;\u00E9 a;0;1;0\nlink1;e\u0301 a;120;4;0\n"
                               "link1;\u00E9\u00A0a;240;7;0\n"
                               "link1;b;-180;0,5;0\nlink1;b;180;0,5;0\nlink2;a;0;0;0\n");
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
  for (const auto& [degrees, mm] :
       {std::pair(0, 1), {40, 2}, {-120, 7}, {-60, 4}, {300, 4}, {760, 2}, {180 - 20, 5}}) {
    const std::vector<double> q = {0, degrees * std::numbers::pi / 180, 0, 0};
    EXPECT_NEAR(oracle.Measure(q, 1).deflection, (mm + 0.5) / 1000, 1e-15) << degrees;
  }
}

TEST(Deflection, CantileverMatchesBeamTheory) {
  const Cell cell = Scratch()
                        .Load(R"(
    obstacle = [{ name = "ball", sphere = 1, xyz = [0, 9, 0] }]
    [[robot]]
    name = "arm"
    dh = [{ type = "continuous" }, { type = "fixed", a = 4, parts = [{ sphere = 1e-9 }] }]
    deflection = { tip_force = 30, booms.link1 = { bending_stiffness = 1e5, torsional_stiffness = 1e5 } })")
                        .cell;
  EXPECT_NEAR(
      exact::Oracle(exact::MakeExactCell(cell, 1e-5), 0).Measure(std::vector{0.4}, 0).deflection,
      30.0 * 64 / 3e5, 1e-10);
}

TEST(Deflection, DoesNotDependOnEarlierConfigurationsInTheLastBit) {
  const Cell cell = FlexingArm(kAllTerms + TableKeys("base", ", joint = 'joint2'") + kUncertainBase,
                               true, "[3, 1, -2]", kAngleRows);
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  exact::Oracle sweeping(exact_cell, 0);
  Dice dice(2);
  std::vector<double> q = dice.Configuration(cell);
  for (int step = 0; step < 200; ++step) {
    for (int changes = dice.Below(3); changes > 0; --changes)
      q[dice.Below(4)] = dice.Between(-3, 3);
    const int pair = dice.Below(static_cast<int>(cell.pairs.size()));
    ASSERT_EQ(sweeping.Measure(q, pair).deflection,
              exact::Oracle(exact_cell, 0).Measure(q, pair).deflection)
        << step;
  }
}

TEST(Deflection, OfPoseErrorsIsKnownToTheBroadPhases) {
  const Cell cell = FlexingArm(TableKeys("base", ", joint = 'joint2', factor = 50") +
                                   kUncertainBase + kUncertainBall + kUncertainGrasp,
                               true, "[3, 1, -2]", kAngleRows);
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
  runtime::RuntimeChecker checker(cell, true);
  Dice dice(5);
  std::vector<double> q = dice.Configuration(cell);
  int hazards = 0;
  for (int step = 0; step < 2000; ++step) {
    const int joint = dice.Below(4);
    q[joint] = dice.Configuration(cell)[joint];
    const bool is_raised = oracle.IsHazard(q, kWorstCase);
    bool is_hazard = false;
    for (int pair = 0; pair < std::ssize(cell.pairs); ++pair)
      is_hazard = is_hazard || oracle.Measure(q, pair).hazard[kWorstCase];
    ASSERT_EQ(is_raised, is_hazard) << step;
    ASSERT_TRUE(!is_hazard || checker.Check(q, 0).readings[kWorstCase].raised) << step;
    hazards += is_hazard ? 1 : 0;
  }
  EXPECT_GT(hazards, 100);
  EXPECT_LT(hazards, 1900);
}

TEST(Deflection, ReachOfAMeshIsItsFarthestVertex) {
  Dice dice(3);
  std::vector<Eigen::Vector3d> corners(3000);
  for (Eigen::Vector3d& p : corners)
    p = dice.Direction().cwiseProduct(Eigen::Vector3d(1, 0.3, 0.2));
  Cell cell = TwoBodies({At(Sphere{0.1}, {9, 0, 0})}, {At(MeshOfTriangles(corners))});
  cell.links[4].flex.play = 0.01;  // Yaw.
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
  for (int pose = 0; pose < 50; ++pose) {
    const std::vector<double> q = dice.Pose(1, false);
    double reach = 0;
    for (const Eigen::Vector3d& p : corners)
      reach = std::max(reach, (PoseOfB(q).linear() * p).head<2>().norm());
    EXPECT_NEAR(oracle.Measure(q, 0).deflection, 0.01 * reach, 1e-15);
  }
}

}  // namespace
}  // namespace nearmiss::test
