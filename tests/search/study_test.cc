#include <fmt/core.h>

#include "harness/judge/new_record.h"
#include "harness/search/actual_deflection.h"
#include "harness/search/witness_study.h"
#include "reports/record/record_json.h"
#include "reports/tally/search_tally.h"
#include "tests/search/cells.h"
#include "tests/search/planted_faults/trials.h"
#include "tests/support/flexing_arm.h"

namespace nearmiss::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

WitnessStudy StudyOf(const PreparedCell& prepared, const std::vector<double>& q, Envelope envelope,
                     Cause cause) {
  PartRecord record;
  Finding& finding = record.findings.emplace_back();
  finding.q = q;
  finding.envelope = envelope;
  finding.cause = cause;
  EXPECT_TRUE(StudyWitnesses(prepared, record.findings));
  EXPECT_EQ(IsShownByBoundOnly(finding), finding.study->bound_only);
  return *finding.study;
}

TEST(WitnessStudy, RoundsTheJointsThatMatterAndZeroesTheRest) {
  // A ball 1 m out on a turning arm; its model is half its size. The second joint only spins it.
  const std::string cell = R"(
    obstacle = [{ name = "post", sphere = 0.1, xyz = [0, 1, 0] }]
    [[robot]]
    name = "r"
    dh = [{ limits = [-3, 3] }, { a = 1, limits = [-3, 3], parts = [{ sphere = 0.1 }], model = [{ sphere = 0.05 }] }])";
  const double first_contact = std::numbers::pi / 2 - 2 * std::asin(0.1);  // 78.5°.
  const double first_alarm = std::numbers::pi / 2 - 2 * std::asin(0.075);  // 81.4°.
  for (const bool is_terse : {false, true}) {
    PreparedCell prepared(Scratch().Load(cell));
    if (is_terse) prepared.checker = YesOrNo(prepared.checker->Clone());
    const std::vector<double> witness = {first_contact + 1e-6, 1.234};
    const WitnessStudy study =
        StudyOf(prepared, witness, kNominal, Judge(prepared).JudgeOne(witness).misses.at(0).cause);
    EXPECT_THAT(study.q, ElementsAre(DoubleNear(80 * kRadiansPerDegree, 1e-15), 0));
    EXPECT_TRUE(study.spans[0].matters);
    EXPECT_NEAR(study.spans[0].lower, first_contact, 3e-4);
    EXPECT_NEAR(study.spans[0].upper, first_alarm, 3e-4);
    EXPECT_FALSE(study.spans[1].matters);
    EXPECT_FALSE(study.deflection);
  }
}

/// A ball on the end of a 4 m arm that turns about z, and another `gap` from it along y or z.
PreparedCell BallOnABoom(const std::string& deflection, double gap_y, double gap_z,
                         double margin = 0) {
  return PreparedCell(Scratch().Load(fmt::format(R"(
    obstacle = [{{ name = "ball", sphere = 0.05, xyz = [4, {}, {}] }}]
    checker = {{ envelope = false, margin = {} }}
    [[robot]]
    name = "r"
    dh = [{{ limits = [-1, 1] }}, {{ type = "fixed", a = 4, parts = [{{ sphere = 0.05 }}], model = [{{ sphere = 0.05 }}] }}]
    [robot.deflection]
    {})",
                                                 gap_y > 0 ? 0.1 + gap_y : 0,
                                                 gap_z > 0 ? 0.1 + gap_z : 0, margin, deflection)));
}

ActualDeflection DeflectionAtZero(const PreparedCell& prepared) {
  const std::vector<double> q(prepared.campaign.cell.joints.size());
  return FindActualDeflection(prepared, 0, q, exact::Oracle(prepared.truth, 0).Measure(q, 0));
}

TEST(ActualDeflection, IsTheForceThatBendsACantileverAcrossTheGap) {
  // It travels F L³ / 3 EI, which is 1 mm for 18.75 N.
  const ActualDeflection found =
      DeflectionAtZero(BallOnABoom("tip_force = 100\nbooms.link1 = { bending_stiffness = 4e5, "
                                   "torsional_stiffness = 3e5, diameter = 0.2 }",
                                   0, 0.001));
  EXPECT_TRUE(found.makes_contact);
  ASSERT_EQ(found.parts.size(), 1);
  EXPECT_EQ(found.parts[0].term, "tip force");
  EXPECT_THAT(found.parts[0].value,
              ElementsAre(DoubleNear(0, 1e-3), DoubleNear(0, 1e-3), DoubleNear(18.75, 0.01)));
}

TEST(ActualDeflection, SharesTheGapBetweenTheTerms) {
  // The joint gives 4 m × (1 mrad + 50 N × 4 m / 1e5 N m/rad), and `fixed` 3 mm: 15 mm in all.
  const ActualDeflection found = DeflectionAtZero(BallOnABoom(
      "fixed = 0.003\njoint_error = 0.001\njoint_stiffness = 1e5\ntip_force = 50", 0.006, 0));
  EXPECT_TRUE(found.makes_contact);
  EXPECT_NEAR(found.share, 0.4, 1e-4);
  EXPECT_EQ(found.parts.size(), 3);
}

TEST(ActualDeflection, ShiftsAndTurnsAnUncertainBase) {
  // It closes 2 mm + 4 m × 1 mrad, and the turn that lifts the ball is about -y.
  const ActualDeflection found = DeflectionAtZero(
      BallOnABoom("[robot.uncertainty]\ntranslation = 0.002\nrotation = 0.001", 0, 0.003));
  EXPECT_TRUE(found.makes_contact);
  EXPECT_NEAR(found.share, 0.5, 1e-3);
  ASSERT_EQ(found.parts.size(), 2);
  EXPECT_EQ(found.parts[1].term, "turn by uncertainty");
  EXPECT_THAT(found.parts[1].value,
              ElementsAre(DoubleNear(0, 1e-6), DoubleNear(-5e-4, 1e-6), DoubleNear(0, 1e-6)));
}

TEST(ActualDeflection, ComesNearTheBoundOnAStretchedArmAndNeverPassesIt) {
  const std::string terms =
      "fixed = 0.001\njoint_error = [0.0002, 0]\njoint_stiffness = [1e7, 1e7]\ntip_force = "
      "20\ntip_moment = 10\n"
      "thermal_expansion = 2e-6\ntemperature_gradient = 20\ntemperature_change = 50\n" +
      kBooms;
  for (const bool skewed : {false, true}) {
    Campaign campaign = Scratch().Load(kBallUnderRoof);
    campaign.cell =
        FlexingArm(terms + (skewed ? "gravity = [0, 0.1, -0.1]" : ""), skewed, "[9, 2, 0]");
    for (Body& body : campaign.cell.bodies) body.fitted = false;
    const PreparedCell prepared(std::move(campaign));
    const int last =
        static_cast<int>(prepared.campaign.cell.pairs.size()) - 1;  // The tool and the ball.
    exact::Oracle oracle(prepared.truth, 0);
    Dice dice(1);
    for (int trial = 0; trial < (skewed ? 50 : 1); ++trial) {
      const std::vector<double> q =
          skewed ? dice.Configuration(prepared.campaign.cell) : ZeroPose(prepared.campaign.cell);
      const ActualDeflection found =
          FindActualDeflection(prepared, last, q, oracle.Measure(q, last));
      const double closing = found.distance - found.deflected_distance;
      EXPECT_LE(closing, found.bound);
      EXPECT_GT(closing, skewed ? 0 : 0.85 * found.bound);
    }
  }
}

TEST(WitnessStudy, SaysWhenOnlyTheBoundShowsAMiss) {
  // The error moves the ball 4 mm sideways, which does not close a gap above it.
  const WitnessStudy above =
      StudyOf(BallOnABoom("joint_error = 0.001", 0, 0.002), {0}, kWorstCase, Cause::kDeflection);
  EXPECT_TRUE(above.bound_only);
  EXPECT_NEAR(above.deflection->deflected_distance, 0.002, 1e-6);

  // δ is 4.05 mm, so this witness too needs the bound; but nearer misses do not.
  const WitnessStudy beside = StudyOf(BallOnABoom("joint_error = 0.001", 0.00403, 0, 0.002), {0},
                                      kWorstCase, Cause::kDeflection);
  EXPECT_FALSE(beside.bound_only);
  EXPECT_THAT(beside.deflection->distance, testing::AllOf(testing::Gt(0.002), testing::Lt(0.004)));
  EXPECT_THAT(beside.deflection->parts.at(0).value,
              ElementsAre(DoubleNear(beside.deflection->distance / 4, 1e-7)));
}

SearchTally NewTally(const Campaign& campaign, const PartRecord& record) {
  return {campaign.cell, campaign.search, MakeSamplers(campaign), record};
}

/// Tallies these units, in this order.
PartRecord Tallied(const PreparedCell& prepared, const std::vector<JudgedUnit>& units) {
  PartRecord record = BeginRecord(prepared.campaign, MakeSamplers(prepared.campaign));
  SearchTally tally = NewTally(prepared.campaign, record);
  for (const JudgedUnit& unit : units) tally.Add(unit);
  tally.Finish(record);
  return record;
}

TEST(Rare, MatchesAThinShellWhateverTheCheckerSays) {
  // The probe's centre is missed in a shell from 0.0598 to 0.06, less the checker's rounding.
  const std::string cell = FlyingProbe("sphere = 0.01\nmodel = [{ sphere = 0.0098 }]");
  for (const int variant : {0, 1, 2}) {
    PreparedCell prepared(Scratch().Load(
        cell + SamplerTable("rare", std::string("count = 1_200_000\n") +
                                        (variant == 1 ? "bodies = ['probe', 'ball']" : ""))));
    const double thickness = prepared.checker->Clone()->PairDistance(
        std::vector<double>{0, 0.06, 0, 0, 0, 0, 0}, 0)[kNominal];
    ASSERT_NEAR(thickness, 2e-4, 5e-5);
    const double exact =
        4 * std::numbers::pi / 3 * (std::pow(0.06, 3) - std::pow(0.06 - thickness, 3)) / 8;
    if (variant == 2) prepared.checker = YesOrNo(prepared.checker->Clone());
    const SamplerEffort effort = Tallied(prepared, JudgeAll(prepared)).search->samplers.at(0);
    RecordProperty("ratio" + std::to_string(variant),
                   fmt::format("{:.3f} ± {:.3f} of {:.2e}", effort.estimate->probability / exact,
                               *effort.estimate->standard_error / exact, exact));
    EXPECT_LE(effort.queries, 1'200'000);
    EXPECT_LT(*effort.estimate->standard_error, 0.15 * exact);
    EXPECT_NEAR(effort.estimate->probability, exact, 3 * *effort.estimate->standard_error);
  }
}

TEST(SearchTally, IsTheSameInAnyOrderAndAnySplit) {
  const PreparedCell prepared(Scratch().Load(
      FlyingProbe("box = [0.2, 0.1, 0.1]\nmodel = [{ sphere = 0.1 }]") +
      SamplerTable("rare", "count = 9600\nparticles = 40") + SamplerTable("hunt", "count = 3000")));
  std::vector<JudgedUnit> units = JudgeAll(prepared, 0);
  std::ranges::move(JudgeAll(prepared, 1), std::back_inserter(units));
  const PartRecord whole = Tallied(prepared, units);
  ASSERT_TRUE(whole.search->widest_false_alarms[kNominal]);
  ASSERT_GT(whole.search->samplers[0].estimate->replicates_with_misses, 2);

  PartRecord split = whole;
  std::array parts = {NewTally(prepared.campaign, split), NewTally(prepared.campaign, split)};
  for (std::size_t i = units.size(); i-- > 0;) parts[i % 2].Add(units[i]);
  SearchTally merged(parts[1].Save(), split);
  merged.Merge(parts[0].Save());
  merged.Finish(split);
  EXPECT_EQ(RecordToJson(split, {}), RecordToJson(whole, {}));
}

}  // namespace
}  // namespace nearmiss::test
