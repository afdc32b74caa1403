#include "oracles/runtime/sphere_screen.h"

#include <numbers>
#include <valarray>

#include "model/geometry/pose.h"
#include "oracles/exact/kinematics.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"
#include "tests/support/vector_targets.h"

namespace nearmiss::test {
namespace {

constexpr int kSnakeJoints = 11;

/// A skewed chain of spheres among two balls, `from_origin` metres out. Its third link slides, and
/// its last mimics the first.
Cell Snake(double from_origin) {
  Dice dice(8);
  Cell cell;
  const Eigen::Vector3d p_WBase = from_origin * dice.Direction();
  const auto add_body = [&](BodyKind kind, int link, const Eigen::Vector3d& p_BMiddle) {
    std::vector<Shape> spheres(3);
    for (Shape& sphere : spheres)
      sphere = At(Sphere{dice.Between(0.01, 0.05)}, p_BMiddle + dice.Point(0.06));
    cell.bodies.push_back({"body", kind, link, link == 0 ? kNone : 0, spheres, spheres});
  };
  for (int ball = 0; ball < 2; ++ball)
    add_body(BodyKind::kObstacle, 0, p_WBase + 0.5 * dice.Direction());
  for (int joint = 0; joint <= kSnakeJoints; ++joint) {
    Link& link = cell.links.emplace_back();
    link.parent = joint;
    link.joint = joint % kSnakeJoints;
    link.motion = joint == 2 ? Motion::kSlides : Motion::kTurns;
    link.axis = dice.Direction();
    link.X_PJ = MakePose(joint == 0 ? p_WBase : 0.2 * dice.Direction(), dice.Point(3));
    link.multiplier = joint == kSnakeJoints ? -1.5 : 1;
    link.offset = dice.Between(0, 0.1);
    const double limit = joint == 2 ? 0.2 : 3;
    if (joint < kSnakeJoints) cell.joints.push_back({"joint", link.motion, -limit, limit});
    add_body(BodyKind::kLink, joint + 1, {0, 0, 0});
  }
  for (int b = 0; b < std::ssize(cell.bodies); ++b) {
    for (int a = 0; a + 3 < b; ++a) {
      Pair& pair = cell.pairs.emplace_back(Pair{a, b});
      pair.margin = 0.005 * dice.Below(3);
      pair.excluded = dice.Below(6) == 0;
      pair.deflection = 0.002 * dice.Below(3);
    }
  }
  return cell;
}

/// The least that a checked pair is beyond its margin, by the oracle's kinematics.
double Excess(const Cell& cell, std::span<const double> q, Envelope envelope) {
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  double least = kInfinity;
  for (const Pair& pair : cell.pairs) {
    if (pair.excluded) continue;
    const double limit = pair.margin + (envelope == kWorstCase ? pair.deflection.value_or(0) : 0);
    for (const Shape& a : cell.bodies[pair.a].model) {
      for (const Shape& b : cell.bodies[pair.b].model) {
        const Eigen::Vector3d p_WA = X_WL[cell.bodies[pair.a].link] * a.X_BG.translation();
        const Eigen::Vector3d p_WB = X_WL[cell.bodies[pair.b].link] * b.X_BG.translation();
        least = std::min(least, (p_WA - p_WB).norm() - std::get<Sphere>(a.geometry).radius -
                                    std::get<Sphere>(b.geometry).radius - limit);
      }
    }
  }
  return least;
}

/// Configurations in which `Excess` is just below and just above each of `levels`.
std::vector<double> AroundLevels(const Cell& cell, Envelope envelope,
                                 const std::vector<double>& levels) {
  Dice dice(9);
  std::vector<double> values;
  for (int found = 0; found < 60;) {
    const double level = levels[found % levels.size()];
    std::array ends = {dice.Configuration(cell), dice.Configuration(cell)};
    if (Excess(cell, ends[0], envelope) > level || Excess(cell, ends[1], envelope) <= level)
      continue;
    std::vector<double> middle(cell.joints.size());
    for (int halving = 0; halving < 36; ++halving) {
      for (std::size_t j = 0; j < middle.size(); ++j) middle[j] = (ends[0][j] + ends[1][j]) / 2;
      ends[Excess(cell, middle, envelope) > level ? 1 : 0] = middle;
    }
    for (const std::vector<double>& q : ends) values.insert(values.end(), q.begin(), q.end());
    ++found;
  }
  return values;
}

/// Returns the number of alarms.
int ExpectRightAlarms(const Cell& cell, const std::vector<double>& values, Envelope envelope) {
  const Configurations q{values, cell.joints.size()};
  std::valarray<bool> alarms(q.size());
  runtime::RuntimeChecker(cell, true).Screen(q, envelope, {std::begin(alarms), q.size()});
  for (std::size_t i = 0; i < q.size(); ++i) {
    const double excess = Excess(cell, q[i], envelope);
    EXPECT_TRUE(alarms[i] ? excess < 2e-7 : excess > 0) << i << ": " << excess;
  }
  return static_cast<int>(std::ranges::count(alarms, true));
}

using ScreenOfSpheres = OnEachTarget;

TEST_P(ScreenOfSpheres, IsRightWhereFloatsCannotTell) {
  // At 50 m, neighbouring floats are 4 µm apart.
  for (const auto& [from_origin, envelope] : {std::pair(0.0, kNominal), {50.0, kWorstCase}}) {
    const Cell cell = Snake(from_origin);
    EXPECT_EQ(ExpectRightAlarms(cell, AroundLevels(cell, envelope, {0, 3e-7}), envelope), 60);
  }
}

TEST_P(ScreenOfSpheres, IsRightAfterManyTurnsAndFarBeyondASlidesLimits) {
  const Cell cell = Snake(0);
  Dice dice(10);
  std::vector<double> values = AroundLevels(cell, kNominal, {-1e-6, 1e-6});
  for (std::size_t first = 0; first < values.size(); first += kSnakeJoints)
    values[first + 1 + 3 * dice.Below(2)] += 2 * std::numbers::pi * (dice.Below(2001) - 1000);
  EXPECT_EQ(ExpectRightAlarms(cell, values, kNominal), 60);
  for (std::size_t first = 0; first < values.size(); first += kSnakeJoints) values[first + 2] = 900;
  EXPECT_GT(ExpectRightAlarms(cell, values, kNominal), 0);
}

TEST_P(ScreenOfSpheres, LeavesFewInDoubtAndRefusesWhatIsNoNumber) {
  const Cell cell = Snake(0);
  Dice dice(11);
  std::vector<double> values;
  for (std::size_t i = 0; i < 2 * runtime::kBlockSize + 7; ++i)
    std::ranges::copy(dice.Configuration(cell), std::back_inserter(values));
  EXPECT_GT(ExpectRightAlarms(cell, values, kNominal), 30);

  const auto screen = runtime::SphereScreen::Make(cell, runtime::Model(cell, false), kNominal);
  ASSERT_NE(screen, nullptr);
  runtime::ScreenedBlock block(screen->frames.size(), screen->groups.size());
  values.resize(runtime::kBlockSize * kSnakeJoints);
  runtime::ScreenBlock(*screen, {values, kSnakeJoints}, block);
  std::size_t doubts = 0;
  block.doubts.ForEach([&](std::size_t) { ++doubts; });
  EXPECT_LT(doubts, runtime::kBlockSize / 10);

  for (const double bad : {std::nan(""), kInfinity}) {
    values[40] = bad;
    EXPECT_THROW(ExpectRightAlarms(cell, values, kNominal), std::invalid_argument);
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, ScreenOfSpheres, AllTargets(), TargetName);

}  // namespace
}  // namespace nearmiss::test
