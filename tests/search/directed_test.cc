#include "base/named.h"
#include "harness/search/pair_hunt.h"
#include "model/geometry/out_of_reach.h"
#include "model/geometry/pose.h"
#include "model/io/robot/robot_description.h"
#include "oracles/exact/kinematics.h"
#include "reports/tally/search_notes.h"
#include "samplers/subset_simulation.h"
#include "tests/search/cells.h"
#include "tests/search/planted_faults/trials.h"
#include "tests/support/scratch.h"

namespace nearmiss::test {
namespace {

using testing::HasSubstr;

PreparedCell TwoArms(const std::string& kind, std::int64_t count, std::uint64_t seed = 1,
                     bool varies = true) {
  Campaign campaign = SoundCampaign(seed);
  std::string keys = "count = " + std::to_string(count) + "\n";
  if (kind == "task") {
    keys += R"(xyz = [0.4, 0, 0.35]
      hold = [{ link = "left/tool", xyz = [0, 0.05, 0], rpy = ["90 deg", 0, 0] },
              { link = "right/tool", xyz = [0, -0.05, 0], rpy = ["-90 deg", 0, 0] }]
    )";
    if (varies)
      keys +=
          "vary = { x = [-0.2, 0.2], z = [-0.2, 0.2], "
          "roll = ['-20 deg', '20 deg'], yaw = ['-20 deg', '20 deg'] }";
  }
  const SamplerSettings sampler = SamplerOf(kind, keys, campaign.cell);
  campaign.samplers = {sampler};
  return Plant({}, std::move(campaign));
}

Eigen::Isometry3d OraclePose(const Cell& cell, const std::vector<double>& q,
                             const std::string& body) {
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  return X_WL[cell.bodies.at(IndexOf(cell.bodies, body)).link];
}

TEST(EverySampler, IsAPureFunctionOfItsSeedAndKeepsToItsCountAndTheLimits) {
  const std::vector<std::pair<std::string, std::int64_t>> cases = {
      {"sobol", 1100},   {"boundary", 2003}, {"hunt", 2001}, {"hunt", 2040},
      {"corners", 2300}, {"singular", 300},  {"task", 150}};
  for (const auto& [kind, count] : cases) {
    SCOPED_TRACE(kind);
    const PreparedCell prepared = TwoArms(kind, count);
    const std::vector<JudgedUnit> forwards = JudgeAll(prepared);
    ASSERT_EQ(forwards.size(), 3);
    const std::unique_ptr<Sampler> again = MakeSampler(prepared.campaign, 0);
    Judge judge(prepared);
    std::int64_t queries = 0;
    for (int unit = 2; unit >= 0; --unit) {
      EXPECT_EQ(judge.JudgeUnit(*again, 0, unit).q, forwards[unit].q);
      queries += QueriesOf(forwards[unit]);
    }
    EXPECT_LE(queries, count);
    EXPECT_GT(queries, 0.95 * count);
    EXPECT_NE(Trial(TwoArms(kind, count, 2), kind).Next().q, forwards[0].q);
    for (const std::vector<double>& q : SamplesOf(forwards)) {
      for (std::size_t j = 0; j < q.size(); ++j) {
        const Joint& joint = prepared.campaign.cell.joints[j];
        ASSERT_TRUE(q[j] >= joint.lower && q[j] <= joint.upper) << joint.name << " is " << q[j];
      }
    }
  }
}

TEST(Sobol, FillsEveryBinOfEachJointAndOfTheFirstTwoExactly) {
  const PreparedCell prepared = TwoArms("sobol", 1024);
  const std::vector<Joint>& joints = prepared.campaign.cell.joints;
  std::vector<std::set<int>> bins(joints.size());
  std::set<std::pair<int, int>> squares;
  for (const std::vector<double>& q : SamplesOf(JudgeAll(prepared))) {
    const auto bin = [&](std::size_t j) {
      return static_cast<int>(1024 * (q[j] - joints[j].lower) /
                              (joints[j].upper - joints[j].lower));
    };
    for (std::size_t j = 0; j < q.size(); ++j) bins[j].insert(bin(j));
    squares.emplace(bin(0) / 32, bin(1) / 32);
  }
  EXPECT_THAT(bins, testing::Each(testing::SizeIs(1024)));
  EXPECT_EQ(squares.size(), 1024);
}

TEST(Boundary, BracketsContactInEachEnvelopeEvenForAnExcludedPair) {
  const PreparedCell prepared(Scratch().Load(
      kBallUnderRoof + "deflection.fixed = 0.02\n[pairs]\nexclude = [['r/ball', 'roof']]" +
      SamplerTable("boundary", "count = 300")));
  std::set<std::pair<bool, bool>> sides;
  for (const std::vector<double>& q : SamplesOf(JudgeAll(prepared))) {
    const double contact = q[0] < 0.79 ? 0.78 : 0.8;
    ASSERT_NEAR(q[0], contact, 1e-6);
    sides.emplace(contact == 0.8, q[0] >= contact);
  }
  EXPECT_EQ(sides.size(), 4);
}

TEST(Boundary, ReachesEveryPairThatRandomSamplesDoAndMostlyAlone) {
  const auto contacts_of = [](const std::string& kind, std::set<int>& pairs) {
    double contacts = 0;
    double alone = 0;
    for (const JudgedUnit& unit : JudgeAll(TwoArms(kind, 20'000))) {
      for (const Hazard& hazard : unit.hazards) pairs.insert(hazard.pair);
      for (std::size_t i = 0; i < unit.size(); ++i) {
        const std::int64_t touching = std::ranges::count(unit.HazardsOf(i), true, &Hazard::nominal);
        if (touching > 0) ++contacts;
        if (touching == 1) ++alone;
      }
    }
    return alone / contacts;
  };
  std::set<int> by_random;
  std::set<int> by_boundary;
  const double random_alone = contacts_of("random", by_random);
  const double alone = contacts_of("boundary", by_boundary);
  RecordProperty("alone", std::to_string(alone) + " against " + std::to_string(random_alone));
  EXPECT_GT(alone, std::max(random_alone, 0.5));
  EXPECT_THAT(by_boundary, testing::IsSupersetOf(by_random));
  EXPECT_GT(by_boundary.size(), by_random.size());
}

/// The probe's corners stick out of its inscribed sphere by (√3 - 1) times its half side.
const std::string kCubeInSphere = FlyingProbe("box = [0.2, 0.2, 0.2]\nmodel = [{ sphere = 0.1 }]");
const double kCornerHeight = (std::sqrt(3.0) - 1) * 0.1;

TEST(Hunt, FindsTheDeepestMissFromTheShapes) {
  double deepest = 0;
  for (const JudgedUnit& unit : JudgeAll(
           PreparedCell(Scratch().Load(kCubeInSphere + SamplerTable("hunt", "count = 1000"))))) {
    for (const Miss& miss : unit.misses) deepest = std::max(deepest, miss.checker_distance);
  }
  EXPECT_NEAR(deepest, kCornerHeight, 1e-4);
}

TEST(Hunt, SlidesToTheDeepestMissFromYesAndNoAlone) {
  // The model's centre is off the truth's by 0.02, at a place that nothing in the truth marks.
  PreparedCell prepared(Scratch().Load(
      FlyingProbe("sphere = 0.1\nmodel = [{ sphere = 0.119, xyz = [0.012, 0, -0.016] }]") +
      SamplerTable("hunt", "count = 3000")));
  const CheckerPointer measuring = prepared.checker->Clone();
  prepared.checker = YesOrNo(prepared.checker->Clone());
  double deepest = 0;
  for (const JudgedUnit& unit : JudgeAll(prepared)) {
    for (const std::size_t i : MissesOf(*prepared.checker->Clone(), unit)) {
      deepest = std::max(deepest, measuring->PairDistance(unit.configurations()[i], 0)[kNominal]);
    }
  }
  EXPECT_NEAR(deepest, 0.001, 1e-4);
}

TEST(Hunt, FindsTheWidestFalseAlarmWhateverTheCheckerSays) {
  for (const bool is_terse : {false, true}) {
    PreparedCell prepared(
        Scratch().Load(FlyingProbe("sphere = 0.1\nmodel = [{ box = [0.2, 0.2, 0.2] }]") +
                       SamplerTable("hunt", "count = 4000")));
    if (is_terse) prepared.checker = YesOrNo(prepared.checker->Clone());
    double widest = 0;
    for (const JudgedUnit& unit : JudgeAll(prepared)) {
      EXPECT_THAT(MissesOf(*prepared.checker->Clone(), unit), testing::IsEmpty());
      widest = std::max(widest, unit.notes->widest_false_alarms[kNominal].gap);
    }
    EXPECT_LE(widest, kCornerHeight + 5e-5);  // The checker's own rounding.
    EXPECT_GT(widest, 0.98 * kCornerHeight);
  }
}

TEST(HuntPair, RefutesAThinModelInItsEnvelopeOnly) {
  const PreparedCell prepared(
      Scratch().Load(kBallUnderRoof + "deflection.fixed = 0.02", {"checker.envelope=false"}));
  EXPECT_EQ(
      std::ranges::count(HuntPair(prepared, 0, kNominal, 300), kNominal, &HeardMiss::envelope), 0);
  const std::vector<HeardMiss> misses = HuntPair(prepared, 0, kWorstCase, 300);
  ASSERT_FALSE(misses.empty());
  EXPECT_THAT(misses[0].q[0], testing::AllOf(testing::Ge(0.78), testing::Lt(0.8)));
}

TEST(Corners, ShowsEveryTwoStopsAndEveryTwoIntervals) {
  const PreparedCell prepared = TwoArms("corners", 3000);
  const std::vector<Joint>& joints = prepared.campaign.cell.joints;
  const std::vector<std::vector<double>> samples = SamplesOf(JudgeAll(prepared));
  for (std::size_t a = 0; a < joints.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      std::set<std::pair<double, double>> stops;
      std::set<std::pair<int, int>> intervals;
      for (const std::vector<double>& q : samples) {
        const auto is_stop = [&](std::size_t j) {
          return std::abs(q[j]) == joints[j].upper || std::abs(q[j]) == std::numbers::pi / 2 ||
                 q[j] == 0;
        };
        const auto interval = [&](std::size_t j) {
          return std::min(static_cast<int>(8 + 8 * q[j] / joints[j].upper), 15);
        };
        if (is_stop(a) && is_stop(b)) stops.emplace(q[a], q[b]);
        intervals.emplace(interval(a), interval(b));
      }
      EXPECT_EQ(stops.size(), 25);
      EXPECT_EQ(intervals.size(), 256);
    }
  }
}

TEST(Corners, MakesContactWithFacesCoplanar) {
  const PreparedCell prepared(Scratch().Load(
      FlyingProbe("box = [0.3, 0.2, 0.1]") + SamplerTable("corners", "count = 1000"),
      {"obstacle=[{ name = 'slab', box = [0.5, 0.4, 0.3], rpy = [0.3, 0.4, 0.5] }]"}));
  const Eigen::Matrix3d R_WS = MakePose({0, 0, 0}, {0.3, 0.4, 0.5}).linear();
  int square_contacts = 0;
  for (const JudgedUnit& unit : JudgeAll(prepared)) {
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const std::span<const double> q = unit.configurations()[i];
      const Eigen::Matrix3d R_SP =
          R_WS.transpose() * MakePose({0, 0, 0}, {q[4], q[5], q[6]}).linear();
      if (unit.oracle[i][kNominal].raised && R_SP.cwiseAbs().sum() < 3 + 1e-6) ++square_contacts;
    }
  }
  EXPECT_GT(square_contacts, 10);
}

TEST(Singular, LogsTheConditionOfAPlanarArm) {
  const PreparedCell prepared(
      Scratch().Load(R"(
    obstacle = [{ name = "ball", sphere = 1 }]
    [[robot]]
    name = "r"
    dh = [{ limits = [-3, 3] }, { a = 2, limits = [-1, 4] }, { a = 1, type = "fixed", parts = [{ sphere = 0.1 }] }])" +
                     SamplerTable("singular", "count = 100\nmin_condition = 500")));
  const JudgedUnit unit = JudgeAll(prepared).at(0);
  ASSERT_EQ(unit.size(), 100);
  std::set<long> elbows;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    // The singular values' product is the determinant, and their squares' sum is the columns'.
    const double elbow = unit.configurations()[i][1];
    const double ratio = (6 + 4 * std::cos(elbow)) / std::abs(2 * std::sin(elbow));
    const double condition = (ratio + std::sqrt(ratio * ratio - 4)) / 2;
    EXPECT_GE(condition, 500);
    EXPECT_NEAR(unit.tags[i].condition / condition, 1, 1e-6);
    elbows.insert(std::lround(elbow / std::numbers::pi));
  }
  EXPECT_THAT(elbows, testing::ElementsAre(0, 1));
}

TEST(Task, HoldsBothToolsAndVariesTheTargetAndTheElbows) {
  for (const bool varies : {true, false}) {
    const PreparedCell prepared = TwoArms("task", 64, 1, varies);
    const Cell& cell = prepared.campaign.cell;
    Eigen::AlignedBox3d targets;
    Eigen::AlignedBox3d elbows;
    const std::vector<std::vector<double>> samples = SamplesOf(JudgeAll(prepared));
    ASSERT_EQ(samples.size(), 64);
    for (const std::vector<double>& q : samples) {
      const Eigen::Isometry3d X_WL = OraclePose(cell, q, "left/tool");
      const Eigen::Isometry3d X_LR = X_WL.inverse() * OraclePose(cell, q, "right/tool");
      ASSERT_TRUE(X_LR.isApprox(MakePose({0, 0, 0.1}, {std::numbers::pi, 0, 0}), 1e-8));
      targets.extend(X_WL * Eigen::Vector3d(0, 0, 0.05));
      elbows.extend(OraclePose(cell, q, "left/upper_arm").translation());
    }
    const Eigen::Vector3d half = varies ? Eigen::Vector3d(0.2, 0, 0.2) : Eigen::Vector3d::Zero();
    EXPECT_LT((targets.min() - (Eigen::Vector3d(0.4, 0, 0.35) - half)).norm(),
              varies ? 0.05 : 1e-8);
    EXPECT_LT((targets.max() - (Eigen::Vector3d(0.4, 0, 0.35) + half)).norm(),
              varies ? 0.05 : 1e-8);
    EXPECT_GT(elbows.sizes().norm(), 0.3);
  }
}

TEST(Task, FollowsAFreePayloadWhereverItIsDrawn) {
  const PreparedCell prepared(Scratch().Load(
      R"(
    payload = [{ name = "crate", sphere = 0.1, free = { x = [0, 0], y = [0, 0], z = [0, 2], roll = [0, 0], pitch = [0, 0], yaw = [0, 0] } }])" +
      kBallUnderRoof +
      SamplerTable(
          "task",
          "count = 64\nframe = 'crate'\nhold = [{ link = 'r/ball', xyz = [0, 0, -0.5] }]")));
  const std::vector<std::vector<double>> samples = SamplesOf(JudgeAll(prepared));
  ASSERT_EQ(samples.size(), 64);
  for (const std::vector<double>& q : samples) {
    EXPECT_NEAR(q[3] - q[0], 0.5, 1e-9);
    EXPECT_TRUE(q[0] > 0 && q[0] < 1) << "the payload was pulled into reach";
  }
}

TEST(Sweep, FindsAWireBetweenTwoSteps) {
  const std::string cell = R"(
    obstacle = [{ name = "wire", capsule = [0.0001, 1], xyz = [13.99975, 0.084, 0] }]
    robot = [{ name = "r", dh = [{ limits = [-0.1, 0.1], parts = [{ sphere = 0.0001, xyz = [14, 0, 0] }], model = [{ sphere = 1 }] }] }])";
  const auto hazards = [&](const char* keys) {
    return JudgeAll(PreparedCell(Scratch().Load(cell + SamplerTable("sweep", keys))))
        .at(0)
        .hazards.size();
  };
  EXPECT_EQ(hazards("bases = 1"), 1);
  EXPECT_EQ(hazards("bases = 1\nclose_gaps = false"), 0);
}

TEST(SubsetSimulation, MatchesTheVolumeOfASmallBallInSixOfFourteenJoints) {
  const std::vector<Joint> joints(14, {"", Motion::kTurns, -1, 1});
  const auto score = [](Configurations batch) {
    std::vector<double> scores(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      scores[i] =
          (Eigen::Map<const Eigen::VectorXd>(batch[i].data(), 6).array() - 0.3).matrix().norm() -
          0.05;
    }
    return scores;
  };
  const double exact = std::pow(std::numbers::pi, 3) / 6 * std::pow(0.05 / 2, 6);  // 1.3e-9.
  Eigen::ArrayXd ratios(200);
  for (int replicate = 0; replicate < ratios.size(); ++replicate) {
    RandomStream random(1, 0, replicate);
    ratios[replicate] = SimulateSubsets(joints, 250, 12'000, score, random).probability / exact;
  }
  const double error = std::sqrt((ratios - ratios.mean()).square().sum()) / ratios.size();
  RecordProperty("ratio", std::to_string(ratios.mean()) + " ± " + std::to_string(error));
  EXPECT_LT(error, 0.15);
  EXPECT_NEAR(ratios.mean(), 1, 3 * error);
}

TEST(OutOfReach, IsExactForOneJointAndNeverWrongForTwoArms) {
  const auto is_far = [](double near) -> bool {
    return FindPairsOutOfReach(
               Scratch().Load(kBallUnderRoof, {"robot.r.dh.0.limits=[0, 0.5]"}).cell, near)
        .at(0);
  };
  // The ball's box has corners √3 times as far out as the ball.
  EXPECT_TRUE(is_far(0.4 - 0.1 * std::sqrt(3.0) - 1e-4));
  EXPECT_FALSE(is_far(0.4 - 0.1 * std::sqrt(3.0) + 1e-4));

  const Cell flexing =
      Scratch()
          .Load(kBallUnderRoof, {"robot.r.dh.0.limits=[0, 0.5]", "robot.r.deflection.fixed=0.3"})
          .cell;
  EXPECT_FALSE(FindPairsOutOfReach(flexing, 0).at(0));

  const PreparedCell prepared = TwoArms("boundary", 10'000);
  const std::vector<bool> far = FindPairsOutOfReach(prepared.campaign.cell, 0.05);
  int measured = 0;
  for (const JudgedUnit& unit : JudgeAll(prepared)) {
    for (const auto& [pair, distance] : unit.notes->closest) {
      if (!far[pair]) continue;
      ++measured;
      EXPECT_GT(distance, 0.05);
    }
  }
  EXPECT_GT(measured, 5);
}

TEST(SamplerTables, NameThePlaceAndTheCauseOfEachMistake) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"hunt", "bodies = ['r/bal', 'roof']", "matches no body; did you mean \"r/ball\""},
      {"hunt", "bodies = ['roof', 'roof']", "can move relative to each other"},
      {"hunt", "count = 0", "sampler[0].count is 0"},
      {"boundary", "resolution = '1 nm'", "at least 0.1 um"},
      {"corners", "intervals = 0", "sampler[0].intervals is 0"},
      {"singular", "min_condition = 0.5", "from 1 to 1e9"},
      {"singular", "", "none can be singular"},
      {"task", "", "holds no tool"},
      {"task", "hold = [{ link = 'roof' }]", "a link that a joint moves"},
      {"task", "hold = [{ link = 'r/ball' }, { link = 'r/ball' }]", "no other hold names"},
      {"task", "frame = 'floor'", "no link, obstacle or payload"},
      {"task", "vary = { yow = [0, 1] }", "yaw"},
      {"rare", "count = 100", "raise it to 24000"},
      {"sobol", "[acceptance.coverage]\nmin_pairs_near = 2",
       "acceptance.coverage.min_pairs_near is 2"},
      {"sobol", "[search]\npair_bins = 65", "search.pair_bins is 65"}};
  for (const std::array<std::string, 3>& mistake : cases) {
    EXPECT_THAT(ErrorOf([&] {
                  JudgeAll(PreparedCell(
                      Scratch().Load(kBallUnderRoof + SamplerTable(mistake[0], mistake[1]))));
                }),
                HasSubstr(mistake[2]));
  }
}

}  // namespace
}  // namespace nearmiss::test
