#include "oracles/fit/separation.h"

#include <gtest/gtest.h>

#include <numbers>

#include "oracles/exact/oracle.h"
#include "oracles/fit/sure_alarm.h"
#include "oracles/fit/swept_hulls.h"
#include "tests/support/flexing_arm.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using Parting = fit::Separation::Outcome;

/// A planar arm of two links, 0.5 and 0.4 long, with a ball of radius 0.05 at its tip, and another
/// on the x axis. Their least distance is x - 1, with the arm stretched.
fit::Separator ReachingFor(double x, const std::string& deflection = "") {
  Scratch scratch;
  const Campaign campaign =
      scratch.Load("[[robot]]\nname = 'r'\n" + deflection +
                   "\ndh = [{ limits = [-2, 3] }, { a = 0.5, limits = [-2.5, 1], parts = [{ sphere "
                   "= 0.05, xyz = "
                   "[0.4, 0, 0] }] }]\n[[obstacle]]\nname = 'o'\nsphere = 0.05\nxyz = [" +
                   std::to_string(x) + ", 0, 0]");
  return fit::Separator(exact::MakeExactCell(campaign.cell, 1e-5));
}

TEST(Separation, ProvesAGapOfAMillimetreWithAClearanceBelowIt) {
  const fit::Separation found = ReachingFor(1.001).Separate(0, kNominal, {1'000'000});
  EXPECT_EQ(found.outcome, Parting::kApart);
  EXPECT_LE(found.clearance, 0.001);
  EXPECT_GE(found.clearance, 0.0004);
  EXPECT_NEAR(found.least_seen, 0.001, 1e-4);
}

TEST(Separation, FindsAnOverlapOfAMicrometre) {
  const fit::Separation found = ReachingFor(0.999999).Separate(0, kNominal, {1'000'000});
  ASSERT_EQ(found.outcome, Parting::kHazard);
  const double elbow = found.q[0] + found.q[1];
  EXPECT_LE(std::hypot(0.5 * std::cos(found.q[0]) + 0.4 * std::cos(elbow) - 0.999999,
                       0.5 * std::sin(found.q[0]) + 0.4 * std::sin(elbow)),
            0.1);
}

TEST(Separation, IsUndecidedWithoutTheBudgetOrTheTime) {
  const fit::Separator separator = ReachingFor(1.001);
  const fit::Separation few = separator.Separate(0, kNominal, {15});
  const fit::Separation more = separator.Separate(0, kNominal, {60});
  EXPECT_EQ(more.outcome, Parting::kUndecided);
  EXPECT_GT(more.share_left, 0);
  EXPECT_LT(more.share_left, few.share_left);
  const fit::Separation late = separator.Separate(0, kNominal, {1'000'000, [] { return true; }});
  EXPECT_EQ(late.outcome, Parting::kUndecided);
  EXPECT_EQ(late.share_left, 1);
}

TEST(Separation, CountsTheDeflectionInTheWorstCase) {
  // Stretched, δ is 0.002 + 0.01 (0.95 + 0.45) = 0.016.
  const std::string terms = "deflection = { fixed = 0.002, joint_error = 0.01 }";
  EXPECT_EQ(ReachingFor(1.0155, terms).Separate(0, kNominal, {100'000}).outcome, Parting::kApart);
  EXPECT_EQ(ReachingFor(1.0155, terms).Separate(0, kWorstCase, {100'000}).outcome,
            Parting::kHazard);
  EXPECT_EQ(ReachingFor(1.0165, terms).Separate(0, kWorstCase, {100'000}).outcome, Parting::kApart);
  EXPECT_NEAR(ReachingFor(2, terms).GreatestDeflection(0), 0.016, 1e-6);
}

TEST(Separation, SearchesOneTurnOfAJointUnlessAMimicTellsTheTurnsApart) {
  Scratch scratch;
  const auto separate = [&](const std::string& multiplier, double limit, double x) {
    const std::string joint = "type='revolute'><axis xyz='0 0 1'/><limit lower='" +
                              std::to_string(-limit) + "' upper='" + std::to_string(limit) + "'/>";
    scratch.Write(
        "r.urdf",
        "<robot name='r'><link name='base'/><link name='a'/><link name='b'><collision>"
        "<origin xyz='-0.4 0 0'/><geometry><sphere radius='0.05'/></geometry></collision></link>"
        "<joint name='a' " +
            joint +
            "<parent link='base'/><child link='a'/></joint>"
            "<joint name='b' " +
            joint +
            "<parent link='a'/><child link='b'/><origin xyz='0.5 0 0'/>"
            "<mimic joint='a' multiplier='" +
            multiplier + "'/></joint></robot>");
    const Campaign campaign = scratch.Load(
        "[[robot]]\nname = 'r'\nurdf = 'r.urdf'\n[[obstacle]]\nname = 'o'\nsphere = 0.05\nxyz = [" +
        std::to_string(x) + ", 0, 0]");
    return fit::Separator(exact::MakeExactCell(campaign.cell, 1e-5))
        .Separate(0, kNominal, {100'000});
  };
  // The arm is stretched where its elbow has made half a turn.
  EXPECT_EQ(separate("1", 10, -0.999).outcome, Parting::kHazard);
  EXPECT_EQ(separate("1", 10, -1.001).outcome, Parting::kApart);
  EXPECT_EQ(separate("1", 10, -1.001).boxes, separate("1", 100, -1.001).boxes);
  const fit::Separation second_turn = separate("0.5", 10, 0.999);
  ASSERT_EQ(second_turn.outcome, Parting::kHazard);
  EXPECT_NEAR(std::abs(second_turn.q[0]), 2 * std::numbers::pi, 0.1);
}

TEST(Separation, PassesAcrossSevenJointsThatCannotCloseAGap) {
  // A planar arm, 0.1 above a floor. The travel alone would need millions of boxes.
  std::string rows;
  for (int i = 0; i < 6; ++i) rows += "{ a = 0.1, limits = [-0.5, 0.5] }, ";
  Scratch scratch;
  const Campaign campaign =
      scratch.Load("[[robot]]\nname = 'r'\ndh = [" + rows +
                   "{ a = 0.1, limits = [-0.5, 0.5], parts = [{ sphere = 0.05 }] }]\n"
                   "[[obstacle]]\nname = 'o'\nbox = [3, 3, 0.1]\nxyz = [0, 0, -0.2]");
  const fit::Separation found =
      fit::Separator(exact::MakeExactCell(campaign.cell, 1e-5)).Separate(0, kNominal, {10'000});
  EXPECT_EQ(found.outcome, Parting::kApart);
  EXPECT_LE(found.clearance, 0.1);
}

/// Tries each pair on boxes of all sizes, at their corners and within. Returns how nearly the
/// travel and the deflection were attained. The truths serve as models, whose alarms are tried too.
std::array<double, 2> ExpectBoundsHold(Cell cell) {
  for (Body& body : cell.bodies) body.model = body.truth;
  int planes = 0;
  int alarms = 0;
  const auto exact_cell = exact::MakeExactCell(cell, 1e-3);
  const fit::Reaches reaches = fit::FindReaches(*exact_cell);
  exact::Oracle oracle(exact_cell, 0);
  Dice dice(5);
  std::array<double, 2> closest{};
  for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
    fit::PairBounds bounds(*exact_cell, reaches, pair);
    fit::SweptHulls hulls(*exact_cell, reaches, pair);
    for (int trial = 0; trial < 60; ++trial) {
      fit::JointBox box = fit::WholeRange(cell);
      for (const int j : bounds.joints()) {
        const double width =
            (box.upper[j] - box.lower[j]) * std::pow(0.1, dice.Between(0, trial % 4));
        box.lower[j] = dice.Between(box.lower[j], box.upper[j] - width + 1e-15);
        box.upper[j] = box.lower[j] + width;
      }
      bounds.Take(box);
      const double at_center = oracle.Measure(bounds.center(), pair).distance;
      double least = at_center;
      double greatest = at_center;
      for (int probe = 0; probe < 20; ++probe) {
        std::vector<double> q = box.lower;
        for (std::size_t j = 0; j < q.size(); ++j) {
          q[j] += (box.upper[j] - q[j]) * (probe % 2 == 0 ? dice.Below(2) : dice.Between(0, 1));
        }
        const PairTruth truth = oracle.Measure(q, pair);
        EXPECT_LE(at_center - truth.distance, bounds.travel());
        EXPECT_LE(truth.deflection, bounds.Deflection());
        closest = {std::max(closest[0], (at_center - truth.distance) / bounds.travel()),
                   std::max(closest[1], truth.deflection / bounds.Deflection())};
        least = std::min(least, truth.distance);
        greatest = std::max(greatest, truth.distance);
      }
      EXPECT_FALSE(hulls.AreApart(bounds, least));
      planes += hulls.AreApart(bounds, 0.9 * least) ? 1 : 0;
      if (trial % 3 != 0 || at_center == 0) continue;
      // The oracle's cylinders are prisms, within a millimetre.
      EXPECT_FALSE(fit::SureAlarm(cell, pair, greatest - 2e-3).In(bounds).throughout);
      alarms += fit::SureAlarm(cell, pair, 1.1 * greatest).In(bounds).throughout ? 1 : 0;
    }
  }
  EXPECT_GT(planes, 10);
  EXPECT_GT(alarms, 3);
  return closest;
}

TEST(PairBounds, HoldForEachTermOfASkewedArm) {
  const std::string force = "tip_force = 50\ntip_xyz = [1, 0, 0]\n";
  const std::string gravity = "gravity = [0, 0, -9.81]\n";
  for (const std::string& terms : std::vector<std::string>{
           "joint_error = 0.001", "joint_stiffness = 1e6\n" + force,
           "joint_stiffness = 1e6\n" + gravity, "joint_stiffness = 1e6\ntip_moment = 100",
           force + kBooms, gravity + kBooms, "tip_moment = 100" + kBooms,
           "thermal_expansion = 2e-5\ntemperature_change = 100",
           "thermal_expansion = 2e-6\ntemperature_gradient = 40" + kBooms}) {
    SCOPED_TRACE(terms);
    const auto [travel, deflection] = ExpectBoundsHold(FlexingArm(terms, true, "[3, 1, -2]"));
    EXPECT_GT(travel, 0.8);
    EXPECT_GT(deflection, 0.6);
  }
}

TEST(PairBounds, HoldForTablesAndUncertainPoses) {
  for (const std::string& terms :
       {TableKeys("parent", ", joint = 'joint2'"), TableKeys("base", ", joint = 'joint2'"),
        kUncertainBase, kUncertainBall + kUncertainGrasp}) {
    SCOPED_TRACE(terms);
    EXPECT_GT(ExpectBoundsHold(FlexingArm(terms, true, "[3, 1, -2]", kAngleRows))[1], 0.9);
  }
}

TEST(PairBounds, HoldAcrossBranchesMimicsAndSlides) {
  Scratch scratch;
  std::string urdf = "<robot name='r'><link name='base'/>";
  const auto add = [&](const std::string& name, const std::string& parent, const std::string& type,
                       const std::string& more) {
    urdf += "<link name='" + name + "'><collision><origin xyz='0.2 0.05 0'/><geometry>" +
            "<box size='0.1 0.03 0.05'/></geometry></collision></link><joint name='" + name +
            "' type='" + type + "'><parent link='" + parent + "'/><child link='" + name +
            "'/><origin xyz='0.3 0.1 0.2' rpy='0.3 1 " + std::to_string(urdf.size()) +
            "'/><axis xyz='0 0.6 0.8'/><limit lower='-0.4' upper='1.3'/>" + more + "</joint>";
  };
  add("a1", "base", "revolute", "");
  add("a2", "a1", "prismatic", "");
  add("a3", "a2", "revolute", "<mimic joint='a1' multiplier='-2.5' offset='0.3'/>");
  add("b1", "base", "continuous", "");
  add("b2", "b1", "prismatic", "<mimic joint='a2' multiplier='-0.7'/>");
  scratch.Write("r.urdf", urdf + "</robot>");
  const Campaign campaign = scratch.Load(
      "[[robot]]\nname = 'r'\nurdf = 'r.urdf'\n"
      "deflection = { joint_error = 0.002, thermal_expansion = 1e-5, temperature_change = 100 }");
  const auto [travel, deflection] = ExpectBoundsHold(campaign.cell);
  EXPECT_GT(travel, 0.8);
  EXPECT_GT(deflection, 0.9);
}

}  // namespace
}  // namespace nearmiss::test
