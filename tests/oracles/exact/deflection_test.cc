#include <gtest/gtest.h>

#include "model/geometry/out_of_reach.h"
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
};

double Distance(const std::vector<Eigen::Vector4d>& a, const std::vector<Eigen::Vector4d>& b) {
  double least = kInfinity;
  for (const Eigen::Vector4d& x : a) {
    for (const Eigen::Vector4d& y : b)
      least = std::min(least, (x - y).head<3>().norm() - x.w() - y.w());
  }
  return least;
}

void ExpectSound(const std::string& keys) {
  const Cell cell = FlexingArm(keys, true, "[3, 1, -2]");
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

using DeflectionTerm = testing::TestWithParam<Term>;

TEST_P(DeflectionTerm, NoDeflectedStateComesNearerAndTheCheckerAllowsAsMuch) {
  ExpectSound(GetParam().keys);
}

TEST_P(DeflectionTerm, IsTightOnAStretchedArm) {
  const Cell cell = FlexingArm(GetParam().keys, false, GetParam().ball);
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

double Bound(const std::string& keys, int pair) {
  return exact::Oracle(exact::MakeExactCell(FlexingArm(keys, false, kBeside), 1e-5), 0)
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
  const Cell cell = FlexingArm(kAllTerms, true, "[3, 1, -2]");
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
