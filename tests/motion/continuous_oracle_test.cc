#include "oracles/exact/motion/continuous_oracle.h"

#include <gtest/gtest.h>

#include <functional>
#include <numbers>

#include "oracles/exact/auditor.h"
#include "oracles/exact/motion/motion_audit.h"
#include "oracles/exact/motion/travel_bounds.h"
#include "oracles/exact/oracle.h"
#include "tests/support/flexing_arm.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

using exact::ContinuousOracle;
using exact::MotionTruth;

constexpr double kMicrosecond = 1e-6;
const exact::MotionQuestion kEverything{.distance_cap = kInfinity, .polishes = true};

JointPath Line(const std::vector<double>& from, const std::vector<double>& to, double seconds) {
  JointPath path;
  path.Add(0, from);
  path.Add(seconds, to);
  return path;
}

ContinuousOracle OracleOf(const Cell& cell) {
  return ContinuousOracle(exact::MakeExactCell(cell, 1e-5));
}

void ExpectContactAt(const MotionTruth& truth, double time) {
  ASSERT_TRUE(truth.contact && truth.clear_until);
  EXPECT_NEAR(truth.contact.value_or(-1), time, kMicrosecond);
  EXPECT_NEAR(truth.clear_until.value_or(-1), time, kMicrosecond);
  EXPECT_LE(truth.clear_until.value_or(-1), time + 1e-12);
  EXPECT_GE(truth.contact.value_or(-1), time - 1e-12);
}

TEST(ContinuousOracle, TimesAnObliqueContactAtEveryClosingSpeed) {
  Cell cell = TwoBodies({At(Box{{40, 40, 1}}, {0, 0, -0.5})}, {At(MeshCube(0.2))});
  cell.bodies[1].fixed_deflection = 0.003;
  ContinuousOracle oracle = OracleOf(cell);
  for (const double speed : {0.01, 0.037, 0.5, 30.0}) {
    // It also slides along the floor, at 1 m/s.
    const auto truths = oracle.Judge(
        Line({-1, 0, 0.1173, 0.4, 0, 0}, {2, 0, 0.1173 - 3 * speed, 0.4, 0, 0}, 3), kEverything);
    ExpectContactAt(truths[kNominal], 0.0173 / speed);
    ExpectContactAt(truths[kWorstCase], 0.0143 / speed);
    EXPECT_EQ(truths[kNominal].least, 0);
    EXPECT_DOUBLE_EQ(truths[kWorstCase].least, -0.003);
  }
}

TEST(MotionAudit, PassesTheOracleAndCatchesEachPlantedAnswer) {
  // A ball sinks towards a floor at 0.1 m/s from 0.1 m, and can deflect by 30 mm.
  Cell cell = TwoBodies({At(Box{{4, 4, 1}}, {0, 0, -0.5})}, {At(Sphere{0.1})});
  cell.bodies[1].fixed_deflection = 0.03;
  ContinuousOracle oracle = OracleOf(cell);
  const JointPath path = Line({0, 0, 0.2, 0, 0, 0}, {0, 0, 0.11, 0, 0, 0}, 0.9);
  const std::vector<double> limits = {0};
  using Truths = PerEnvelope<MotionTruth>;
  const auto audit = [&](const Truths& truths) {
    const exact::MotionAudit auditor(oracle, path, limits, truths);
    auditor.CheckFindings();
    for (const double share : {0.1, 0.5, 0.95}) auditor.CheckInstant(share);
  };
  const Truths right = oracle.Judge(path, kEverything);
  ExpectContactAt(right[kWorstCase], 0.7);
  EXPECT_NEAR(right[kNominal].least, 0.01, 1e-9);
  EXPECT_NO_THROW(audit(right));

  const std::vector<std::function<void(Truths&)>> faults = {
      [](Truths& truths) { truths[kWorstCase].contact = 0.7 - kMicrosecond; },
      [](Truths& truths) {
        truths[kWorstCase].contact = truths[kWorstCase].clear_until = std::nullopt;
      },
      [](Truths& truths) { truths[kNominal].least += 1e-8; },
      [](Truths& truths) { truths[kWorstCase].least -= 1e-8; },
      [](Truths& truths) { truths[kNominal].least_time = 0.8; },
      [](Truths& truths) { truths[kNominal].least_bound = 0.02; }};
  for (std::size_t i = 0; i < faults.size(); ++i) {
    Truths planted = right;
    faults[i](planted);
    EXPECT_THROW(audit(planted), exact::AuditFailure) << "fault " << i;
  }
}

TEST(ContinuousOracle, TimesASwingingBoom) {
  // A ball on a 14 m boom turns towards a wall 1 m from the axis: 14 sin(angle) + 0.05 = 1.
  ContinuousOracle oracle =
      OracleOf(TwoBodies({At(Box{{40, 1, 1}}, {0, 1.5, 0})}, {At(Sphere{0.05}, {14, 0, 0})}));
  for (const double rate : {0.01 / 13.9, 0.05, 2.0}) {
    const auto truths = oracle.Judge(Line(kUnmoved, {0, 0, 0, 1, 0, 0}, 1 / rate));
    ExpectContactAt(truths[kNominal], std::asin(0.95 / 14) / rate);
  }
}

TEST(ContinuousOracle, ALongGrazeDoesNotUseUpTheSearchBetweenSteps) {
  // A ball slides 1 m along a plate at 1 µm, and then meets a wire between two steps.
  ContinuousOracle oracle = OracleOf(
      TwoBodies({At(Box{{1, 1, 1}}, {0.5, 0, -0.501001}), At(Capsule{1e-4, 1}, {1.507, 0, 0})},
                {At(Sphere{1e-3}, {0, 0, 0})}));
  const std::vector<double> moved = {2, 0, 0, 0, 0, 0};
  EXPECT_NEAR(oracle.HazardBetween(kUnmoved, moved, kNominal, 100).value_or(kUnmoved)[0], 1.507,
              1.1e-3);
}

TEST(ContinuousOracle, FindsAWireCrossedWithinOneDegree) {
  ContinuousOracle oracle =
      OracleOf(TwoBodies({At(Capsule{1e-4, 1}, {14 * std::cos(0.006), 14 * std::sin(0.006), 0})},
                         {At(Sphere{1e-4}, {14, 0, 0})}));
  const std::vector<double> turned = {0, 0, 0, std::numbers::pi / 180, 0, 0};
  ExpectContactAt(oracle.Judge(Line(kUnmoved, turned, turned[3]))[kNominal],
                  0.006 - 2 * std::asin(1e-4 / 14));
  const std::vector<double> hazard =
      oracle.HazardBetween(kUnmoved, turned, kNominal).value_or(kUnmoved);
  EXPECT_NEAR(hazard[3], 0.006, 2e-4 / 14);
  EXPECT_FALSE(oracle.HazardBetween(kUnmoved, {{0, 0, 0, -0.1, 0, 0}}, kNominal));
}

TEST(ContinuousOracle, NeverGuessesOnAGraze) {
  ContinuousOracle oracle = OracleOf(TwoBodies({At(Sphere{0.25})}, {At(Sphere{0.25})}));
  const auto pass = [&](double gap) {
    return oracle.Judge(Line({-1, 0.5 + gap, 0, 0, 0, 0}, {2, 0.5 + gap, 0, 0, 0, 0}, 3),
                        kEverything)[kNominal];
  };
  const MotionTruth clear = pass(1e-6);
  EXPECT_FALSE(clear.clear_until);
  EXPECT_NEAR(clear.least, 1e-6, 1e-9);
  const MotionTruth graze = pass(1e-10);
  EXPECT_TRUE(graze.IsUndecided());
  EXPECT_NEAR(graze.clear_until.value_or(0), 1 - 1e-4, 1e-4);
  const MotionTruth dent = pass(-1e-6);
  EXPECT_NEAR(dent.contact.value_or(0), 1 - std::sqrt(0.25 - std::pow(0.5 - 1e-6, 2)), 1e-8);
}

TEST(ContinuousOracle, IsUndecidedWhenItsQueriesRunOut) {
  ContinuousOracle oracle =
      OracleOf(TwoBodies({At(Box{{9, 9, 1}}, {0, 0, -0.5})}, {At(Sphere{0.1})}));
  const JointPath skim = Line({0, 0, 0.10001, 0, 0, 0}, {0.1, 0, 0.10001, 0, 0, 0}, 1);
  EXPECT_TRUE(oracle.Judge(skim, {.max_queries = 100})[kNominal].IsUndecided());
  EXPECT_FALSE(oracle.Judge(skim)[kNominal].clear_until);
}

TEST(ContinuousOracle, SeesAStartInsideASolidAndABounceBetweenEqualEnds) {
  ContinuousOracle oracle = OracleOf(TwoBodies({At(MeshCube(1))}, {At(Sphere{0.05})}));
  EXPECT_EQ(oracle.Judge(Line(kUnmoved, {0.1, 0, 0, 0, 0, 0}, 1))[kNominal].contact, 0);
  JointPath bounce = Line({900, 0, 0, 0, 0, 0}, {0.54, 0, 0, 0, 0, 0}, 1);
  bounce.Add(7, std::vector<double>{900, 0, 0, 0, 0, 0});
  ExpectContactAt(oracle.Judge(bounce)[kNominal], 899.45 / 899.46);
  bounce.times[2] = 1;
  EXPECT_THROW((void)oracle.Judge(bounce), std::invalid_argument);
}

const std::string kEveryTerm =
    "fixed = 0.002\njoint_error = 0.001\njoint_stiffness = 1e5\ntip_moment = 100\n"
    "gravity = [0, 0, -9.81]\nthermal_expansion = 2e-5\ntemperature_change = 100\n"
    "temperature_gradient = 10\ntip_force = 50\ntip_xyz = [1, 0, 0]\n" +
    kBooms;

TEST(TravelBounds, HoldForTheDistanceAndTheDeflection) {
  const Cell cell = FlexingArm(kEveryTerm, true, "[3, 1, -2]");
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  const exact::TravelBounds bounds(*exact_cell, cell.joints);
  exact::Oracle oracle(exact_cell, 0);
  Dice dice(1);
  std::array<double, 2> tightest{};
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<double> q = dice.Configuration(cell);
    const int pair = dice.Below(static_cast<int>(cell.pairs.size()));
    const int joint = dice.Below(static_cast<int>(q.size()));
    const PairTruth before = oracle.Measure(q, pair);
    q[joint] += 1e-3;
    const PairTruth after = oracle.Measure(q, pair);
    const std::array changes = {after.distance - before.distance,
                                after.deflection - before.deflection};
    const std::array slopes = {bounds.distance(joint, pair), bounds.deflection(joint, pair)};
    for (const int i : {0, 1}) {
      ASSERT_LE(std::abs(changes[i]), 1e-3 * slopes[i] + 1e-9) << i << " in trial " << trial;
      if (slopes[i] > 0) tightest[i] = std::max(tightest[i], 1e3 * changes[i] / slopes[i]);
    }
  }
  EXPECT_GT(tightest[0], 0.8);
  EXPECT_GT(tightest[1], 0.2);
}

TEST(ContinuousOracle, AgreesWithDenseSamplesOfAFlexingArm) {
  const Cell cell = FlexingArm(kEveryTerm, true, "[3, 1, -2]");
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  ContinuousOracle continuous(exact_cell);
  exact::Oracle oracle(exact_cell, 100);
  Dice dice(2);
  int contacts = 0;
  std::vector<double> q;
  for (int trial = 0; trial < 40; ++trial) {
    JointPath path = Line(dice.Configuration(cell), dice.Configuration(cell), 0.3);
    path.Add(1, dice.Configuration(cell));
    const auto truths =
        continuous.Judge(path, {.distance_cap = kInfinity, .tolerance = 5e-3, .polishes = true});
    contacts += truths[kWorstCase].contact ? 1 : 0;
    for (const Envelope envelope : kEnvelopes) {
      const MotionTruth& truth = truths[envelope];
      for (int step = 0; step <= 500; ++step) {
        path.At(step / 500.0, q);
        const Reading reading = oracle.Judge(q).readings[envelope];
        ASSERT_GE(reading.distance, truth.least_bound);
        ASSERT_TRUE(!reading.raised || step / 500.0 >= truth.clear_until.value_or(2));
      }
      EXPECT_LE(truth.least - truth.least_bound, 5e-3);
      path.At(truth.least_time, q);
      const PairTruth nearest = oracle.Measure(q, truth.least_pair);
      EXPECT_NEAR(nearest.distance - (envelope == kNominal ? 0 : nearest.deflection), truth.least,
                  2e-9);
      path.At(truth.contact.value_or(0), q);
      EXPECT_EQ(oracle.IsHazard(q, envelope), truth.contact.has_value());
    }
  }
  EXPECT_GT(contacts, 3);
  EXPECT_LT(contacts, 37);
}

}  // namespace
}  // namespace nearmiss::test
