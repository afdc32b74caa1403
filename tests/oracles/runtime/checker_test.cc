#include <gtest/gtest.h>

#include <valarray>

#include "harness/load/campaign_file.h"
#include "oracles/exact/oracle.h"
#include "oracles/external/fcl_checker.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"
#include "tests/support/vector_targets.h"

namespace nearmiss::test {
namespace {

constexpr double kCap = 0.2;
constexpr double kPromised = 50e-6;
constexpr std::size_t kCount = 333;  // More than a block, and no multiple of a vector.

/// The station, among more obstacles, with mixed margins, a rule and exclusions.
Cell BusyStation() {
  Cell cell = ReadCampaign(NEARMISS_SOURCE_DIR "/configs/station.toml").front().cell;
  Dice dice(4);
  for (int obstacle = 0; obstacle < 70; ++obstacle) {
    const std::vector shapes = {
        At(Sphere{0.3}, dice.Point(obstacle < 12 ? 5 : 15) + Eigen::Vector3d(0, 0, 7))};
    for (const int body : obstacle < 12 ? std::vector{3, 4, 7, 12} : std::vector{4})
      cell.pairs.push_back({body, static_cast<int>(cell.bodies.size())});
    cell.bodies.push_back({"ball", BodyKind::kObstacle, 0, kNone, shapes, shapes});
  }
  for (Pair& pair : cell.pairs) {
    pair.margin = std::array{0.0, 0.005, 0.05}[dice.Below(3)];
    pair.excluded = dice.Below(8) == 0;
    if (dice.Below(8) == 0) pair.deflection = 0.03;
  }
  return cell;
}

std::vector<double> Draw(const Cell& cell) {
  Dice dice(1);
  std::vector<double> values;
  for (std::size_t i = 0; i < kCount; ++i)
    std::ranges::copy(dice.Configuration(cell), std::back_inserter(values));
  return values;
}

/// Holds a batch's answers against each pair's own distance, which no broad phase has touched.
void ExpectBatchMatchesPairs(const Cell& cell, Checker& checker, double tolerance) {
  const std::vector<double> values = Draw(cell);
  const Configurations q{values, cell.joints.size()};
  CheckerAnswers answers;
  CheckerAnswers uncapped;
  checker.Clone()->Check(q, kCap, answers);
  checker.Check(q, 0, uncapped);
  std::array<int, 2> alarms{};
  for (std::size_t i = 0; i < kCount; ++i) {
    PerEnvelope<double> least = {kCap, kCap};
    for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
      const PerEnvelope<double> distances = checker.PairDistance(q[i], pair);
      for (const Envelope envelope : kEnvelopes) {
        const double excess =
            cell.pairs[pair].excluded ? kInfinity : distances[envelope] - cell.pairs[pair].margin;
        if (excess < kInfinity) least[envelope] = std::min(least[envelope], distances[envelope]);
        if (excess != 0 && std::abs(excess) < tolerance) continue;
        ASSERT_EQ(answers.IsFlagged(i, envelope, pair), excess <= 0) << i << ", " << pair;
        ASSERT_EQ(uncapped.IsFlagged(i, envelope, pair), excess <= 0) << i << ", " << pair;
      }
    }
    for (const Envelope envelope : kEnvelopes)
      ASSERT_NEAR(answers.at(i, envelope).distance, least[envelope], tolerance) << i;
    ++alarms[answers.at(i, kNominal).raised ? 1 : 0];
  }
  EXPECT_GT(std::min(alarms[0], alarms[1]), 30);
}

using RuntimeBatch = OnEachTarget;

TEST_P(RuntimeBatch, MatchesEachPairsOwnDistance) {
  const Cell cell = BusyStation();
  runtime::RuntimeChecker checker(cell, true);
  ExpectBatchMatchesPairs(cell, checker, 3e-6);
}

TEST_P(RuntimeBatch, SingleAndYesOrNoCallsAgreeWithIt) {
  const Cell cell = BusyStation();
  const std::vector<double> values = Draw(cell);
  const Configurations q{values, cell.joints.size()};
  runtime::RuntimeChecker checker(cell, true);
  CheckerAnswers answers;
  checker.Check(q, kCap, answers);
  for (const Envelope envelope : kEnvelopes) {
    std::valarray<bool> alarms(kCount);
    checker.Screen(q, envelope, {std::begin(alarms), kCount});
    for (std::size_t i = 0; i < kCount; ++i) {
      const Reading single = checker.Check(q[i], kCap).readings[envelope];
      ASSERT_EQ(alarms[i], answers.at(i, envelope).raised) << i;
      ASSERT_EQ(single.raised, alarms[i]) << i;
      ASSERT_NEAR(single.distance, answers.at(i, envelope).distance, 3e-6) << i;
    }
  }
}

TEST_P(RuntimeBatch, ADistanceAboveAFloorIsWholeAndOneBelowItIsBounded) {
  // Unit cubes, whose signed distance is x - 1. The allowance is 0.125.
  Cell cell = TwoBodies({At(Box{{1, 1, 1}})}, {At(Box{{1, 1, 1}})});
  cell.pairs[0].deflection = 0.125;
  runtime::RuntimeChecker checker(cell, true);
  for (const double floor : {-0.3, 0.0, 0.3}) {
    for (const double distance : {-0.5, -0.2, 0.1, 0.5}) {
      const PerEnvelope<double> given =
          checker.PairDistanceAbove(std::vector{1 + distance, 0.0, 0.0, 0.0, 0.0, 0.0}, 0, floor);
      for (const Envelope envelope : kEnvelopes) {
        const double right = distance - (envelope == kWorstCase ? 0.125 : 0);
        EXPECT_GT(given[envelope], right - kPromised) << floor << ", " << distance;
        EXPECT_LE(given[envelope], std::max(right, floor)) << floor << ", " << distance;
      }
    }
  }
}

TEST_P(RuntimeBatch, MatchesTheOracleOnItsOwnShapesAndNeverOverstates) {
  Cell cell = BusyStation();
  for (Body& body : cell.bodies) body.truth = body.model;
  std::erase_if(cell.pairs, [](const Pair& pair) { return pair.excluded; });
  const std::vector<double> values = Draw(cell);
  const Configurations q{values, cell.joints.size()};
  CheckerAnswers answers;
  runtime::RuntimeChecker(cell, true).Check(q, kCap, answers);
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), kCap);
  for (std::size_t i = 0; i < kCount; ++i) {
    const Truth& truth = oracle.Judge(q[i]);
    ASSERT_NEAR(std::max(answers.at(i, kNominal).distance, 0.0), truth.readings[kNominal].distance,
                kPromised)
        << i;
    for (const Envelope envelope : kEnvelopes) {
      ASSERT_LE(answers.at(i, envelope).distance, truth.readings[envelope].distance) << i;
      for (const Hazard& hazard : truth.hazards)
        ASSERT_TRUE(!hazard.In(envelope) || answers.IsFlagged(i, envelope, hazard.pair));
    }
  }
}

TEST_P(RuntimeBatch, RoundingLosesNoAlarmAtTheLastBitOfContact) {
  Dice dice(2);
  for (int trial = 0; trial < 60; ++trial) {
    const Geometry still = trial % 2 == 0 ? Geometry(Box{{20, 1, 1}}) : Geometry(Capsule{0.5, 20});
    const Geometry moving = trial % 3 == 0 ? Geometry(Sphere{0.3}) : Geometry(MeshCube(0.4));
    const Cell cell = TwoBodies({At(still)}, {At(moving)});
    exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
    std::vector<double> touching = dice.Pose(0.1, trial % 5 == 0);
    std::vector<double> middle = touching;
    double clear = 3;
    for (int halving = 0; halving < 60; ++halving) {
      middle[1] = (clear + touching[1]) / 2;
      (oracle.IsHazard(middle, kNominal) ? touching[1] : clear) = middle[1];
    }
    EXPECT_TRUE(runtime::RuntimeChecker(cell, false).Check(touching, 0).readings[kNominal].raised)
        << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, RuntimeBatch, AllTargets(), TargetName);

TEST(RuntimeChecker, RefusesBadConfigurationsAndIsBlindWithoutAModel) {
  Cell cell = TwoBodies({At(Sphere{1})}, {At(Sphere{1})});
  cell.bodies[1].model.clear();
  runtime::RuntimeChecker checker(cell, true);
  EXPECT_FALSE(checker.Check(kUnmoved, 1).readings[kNominal].raised);
  EXPECT_EQ(checker.PairDistance(kUnmoved, 0)[kNominal], kInfinity);
  EXPECT_THROW((void)checker.Check(std::vector<double>(5), 1), std::invalid_argument);
  EXPECT_THROW((void)checker.Check(std::vector<double>(6, std::nan("")), 1), std::invalid_argument);
}

TEST(FclBatch, MatchesEachPairsOwnDistance) {
  Cell cell = BusyStation();
  for (Body& body :
       cell.bodies) {  // FCL is right, and so agrees with itself, only on round shapes.
    std::erase_if(body.model,
                  [](const Shape& s) { return !std::holds_alternative<Sphere>(s.geometry); });
    if (body.name == "ball") std::get<Sphere>(body.model[0].geometry).radius = 1.2;
  }
  ExpectBatchMatchesPairs(cell, *external::MakeFclChecker(cell, true, 0.0005), 1e-9);
}

}  // namespace
}  // namespace nearmiss::test
