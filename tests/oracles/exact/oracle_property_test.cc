#include <fmt/format.h>

#include <future>
#include <numbers>

#include "model/geometry/pose.h"
#include "oracles/exact/auditor.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/exact/interior.h"
#include "oracles/exact/oracle.h"
#include "tests/support/geometry.h"
#include "tests/support/vector_targets.h"

namespace nearmiss::test {
namespace {

/// Loose triangles, slivers and zero-area ones, closed boxes, a sphere and a capsule. On a grid,
/// they touch exactly and often.
std::vector<Shape> Jumble(Dice& dice, bool on_grid) {
  const auto point = [&](double half) -> Eigen::Vector3d {
    return on_grid ? ((8 * dice.Point(half)).array().round() / 8).matrix().eval()
                   : dice.Point(half);
  };
  std::vector<Eigen::Vector3d> corners;
  for (int triangle = 0; triangle < 24; ++triangle) {
    const Eigen::Vector3d a = point(0.3);
    const Eigen::Vector3d edge = point(0.15);
    const double width = std::array{1.0, 1.0, 1e-9, 0.0}[triangle % 4];
    corners.insert(corners.end(), {a, a + edge, a + edge / 2 + width * point(0.15)});
  }
  return {At(MeshOfTriangles(corners)), At(MeshCube(0.25), point(0.3)),
          At(Sphere{0.125}, point(0.3)), At(Capsule{0.0625, 0.25}, point(0.3))};
}

/// A closed ring with teeth: finely meshed, hollow, and sharp-edged.
Mesh ToothedRing(double radius) {
  constexpr int kAround = 96;
  constexpr int kAcross = 12;
  const auto at = [&](int i, int j) {
    const double around = 2 * std::numbers::pi * (i % kAround) / kAround;
    const double across = 2 * std::numbers::pi * (j % kAcross) / kAcross;
    const double tube = radius * (i % 8 < 4 ? 0.2 : 0.3);
    const double out = radius + tube * std::cos(across);
    return Eigen::Vector3d(out * std::cos(around), out * std::sin(around), tube * std::sin(across));
  };
  std::vector<Eigen::Vector3d> corners;
  for (int i = 0; i < kAround; ++i) {
    for (int j = 0; j < kAcross; ++j) {
      corners.insert(corners.end(), {at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j),
                                     at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return MeshOfTriangles(corners);
}

using OracleProperty = OnEachTarget;

TEST_P(OracleProperty, AuditorAgreesOnJumbles) {
  std::array<int, 2> verdicts{};
  for (unsigned seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const bool on_grid = seed % 2 == 0;
    Cell cell = TwoBodies(Jumble(dice, on_grid), Jumble(dice, on_grid));
    cell.pairs[0].clearance = seed % 3 == 0 ? 0.125 : 0;
    cell.bodies[1].fixed_deflection = 0.125;
    if (seed % 4 == 3) {  // Far from the origin, where rounding is coarse.
      cell.links[1].X_PJ.translation() = Eigen::Vector3d(9000, -7000, 100);
      cell.bodies[0].link = static_cast<int>(cell.links.size());
      cell.links.emplace_back().parent = 0;
      cell.links.back().X_PJ = cell.links[1].X_PJ;
    }
    const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
    exact::Oracle oracle(exact_cell, 0.3);
    for (int pose = 0; pose < 25; ++pose) {
      const std::vector<double> q = dice.Pose(0.7, on_grid);
      const Truth& truth = oracle.Judge(q);
      ASSERT_NO_THROW(exact::Audit(*exact_cell, q, truth, 0.3))
          << seed << fmt::format(": {}", fmt::join(q, ", "));
      ++verdicts[truth.readings[kNominal].raised ? 1 : 0];
    }
  }
  EXPECT_GT(std::min(verdicts[0], verdicts[1]), 50);
}

TEST_P(OracleProperty, AuditorAgreesOnBothSidesOfTheLastBitOfContact) {
  for (unsigned seed = 0; seed < 15; ++seed) {
    Dice dice(seed);
    const std::vector<Shape> round = Jumble(dice, false);
    const auto exact_cell = exact::MakeExactCell(
        TwoBodies({At(Cylinder{0.3, 0.4})}, seed % 3 == 0 ? round : std::vector{At(MeshCube(0.3))}),
        1e-3);
    exact::Oracle oracle(exact_cell, 0.02);
    std::vector<double> touching = dice.Pose(0.02, false);
    std::vector<double> clear = touching;
    clear[0] = 3;
    for (int halving = 0; halving < 60; ++halving) {
      std::vector<double> middle = clear;
      middle[0] = (clear[0] + touching[0]) / 2;
      (oracle.IsHazard(middle, kNominal) ? touching : clear) = middle;
    }
    for (const auto& [q, in_contact] : {std::pair(touching, true), {clear, false}}) {
      const Truth& truth = oracle.Judge(q);
      EXPECT_EQ(truth.readings[kNominal].raised, in_contact) << seed;
      EXPECT_NO_THROW(exact::Audit(*exact_cell, q, truth, 0.02)) << seed;
    }
  }
}

TEST_P(OracleProperty, WhatASweepRemembersChangesNoAnswer) {
  Dice dice(7);
  Cell cell = TwoBodies(Jumble(dice, false), Jumble(dice, false));
  cell.bodies[1].fixed_deflection = 0.01;
  cell.bodies.push_back({"carried", BodyKind::kLink, 3, 0, {At(MeshCube(0.2), {0.65, 0, 0})}, {}});
  cell.pairs = {{0, 1}, {0, 2}, {1, 2}};
  for (int obstacle = 0; obstacle < 30; ++obstacle) {  // Enough for the tree of still bodies.
    cell.pairs.push_back({1, static_cast<int>(cell.bodies.size())});
    cell.bodies.push_back(
        {"post", BodyKind::kObstacle, 0, kNone, {At(MeshCube(0.1), dice.Point(2))}, {}});
  }
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  exact::Oracle sweeping(exact_cell, 0.2);
  int hazards = 0;
  for (int step = 0; step < 1200; ++step) {
    std::vector<double> q = {0, 0.9, 0, 0, 0, 0};
    q[step / 200] = (step % 200 - 100) * 0.015;
    const Truth& remembered = sweeping.Judge(q);
    const Truth fresh = exact::Oracle(exact_cell, 0.2).Judge(q);
    hazards += fresh.readings[kNominal].raised ? 1 : 0;
    ASSERT_EQ(remembered.hazards.size(), fresh.hazards.size()) << step;
    for (const Envelope envelope : kEnvelopes) {
      ASSERT_EQ(remembered.readings[envelope].raised, fresh.readings[envelope].raised) << step;
      ASSERT_NEAR(remembered.readings[envelope].distance, fresh.readings[envelope].distance, 1e-9)
          << step;
    }
    if (step % 40 == 0) exact::Audit(*exact_cell, q, remembered, 0.2);
  }
  EXPECT_GT(hazards, 50);
  EXPECT_LT(hazards, 1150);
}

TEST_P(OracleProperty, AuditorAgreesOnFineMeshesOfAnySize) {
  for (const double size : {1e-3, 1.0, 300.0}) {
    Dice dice(3);
    const auto exact_cell = exact::MakeExactCell(
        TwoBodies({At(ToothedRing(size), {0.1 * size, 0, 0})}, {At(ToothedRing(0.4 * size))}),
        1e-5);
    exact::Oracle oracle(exact_cell, size);
    std::array<int, 2> verdicts{};
    for (int pose = 0; pose < 60; ++pose) {
      const std::vector<double> q = dice.Pose(size, false);
      const Truth& truth = oracle.Judge(q);
      ASSERT_NO_THROW(exact::Audit(*exact_cell, q, truth, size)) << size << ", " << pose;
      ++verdicts[truth.readings[kNominal].raised ? 1 : 0];
    }
    EXPECT_GT(std::min(verdicts[0], verdicts[1]), 10) << size;
  }
}

TEST_P(OracleProperty, FineMeshesANanometreApartAreApartAndTheAuditorInsists) {
  // The top of one ring's teeth, 0.3 up, faces the bottom of the other's.
  const auto exact_cell =
      exact::MakeExactCell(TwoBodies({At(ToothedRing(1))}, {At(ToothedRing(1))}), 1e-5);
  exact::Oracle oracle(exact_cell, 0.02);
  for (const double gap : {0.01, 1e-6, 1e-9, -1e-9}) {
    const std::vector<double> q = {0, 0, 0.6 + gap, 0, 0, 0};
    PairTruth truth = oracle.Measure(q, 0);
    EXPECT_NEAR(truth.distance, std::max(gap, 0.0), 2e-10);
    EXPECT_EQ(truth.hazard[kNominal], gap < 0);
    EXPECT_NO_THROW(exact::AuditPair(*exact_cell, q, 0, truth));
    truth.distance += 2e-9;
    EXPECT_THROW(exact::AuditPair(*exact_cell, q, 0, truth), exact::AuditFailure) << gap;
  }
}

TEST_P(OracleProperty, ASweepNoticesLeavingAndEnteringASolid) {
  // A small cube slides out through the wall of a large one, and back. A second pair stands still.
  Cell cell = TwoBodies({At(MeshCube(1))}, {At(MeshCube(0.25))});
  cell.bodies.push_back({"carried", BodyKind::kLink, 1, 0, {At(MeshCube(0.25), {0, 0.1, 0})}, {}});
  cell.pairs = {{0, 1}, {0, 2}};
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 1);
  for (int step = -40; step <= 40; ++step) {
    const double y = (40 - std::abs(step)) / 32.0;
    for (const double x : {0.0, 0.0, 0.01}) {
      const Truth& truth = oracle.Judge(std::vector<double>{x, y, 0, 0, 0, 0});
      ASSERT_EQ(truth.hazards.size(), y <= 0.625 ? 2U : 1U) << step;
    }
    ASSERT_TRUE(oracle.Judge(std::vector<double>{step % 8 == 0 ? 3.0 : 0, y, 0, 0, 0, 0})
                    .readings[kNominal]
                    .raised == (step % 8 != 0));
  }
}

TEST_P(OracleProperty, TheLeastDistancesAreThoseOfThePairsMeasuredOneByOne) {
  // Several rings are near at once, so that most first estimates lose to a later pair.
  Cell cell = TwoBodies({At(ToothedRing(1))}, {At(ToothedRing(0.3))});
  for (int ring = 1; ring < 5; ++ring) {
    cell.pairs.push_back({1, static_cast<int>(cell.bodies.size()), false, 0, 0.1 * (ring % 2)});
    Body& body = cell.bodies.emplace_back(cell.bodies[0]);
    body.truth = {At(ToothedRing(1), {0.05 * ring, 0, 0}, {0.6 * ring, 0, 0})};
    body.fixed_deflection = 0.03 * ring;
  }
  const auto exact_cell = exact::MakeExactCell(cell, 1e-5);
  exact::Oracle oracle(exact_cell, 0.5);
  Dice dice(5);
  std::array<int, 2> contacts{};
  for (int pose = 0; pose < 60; ++pose) {
    const std::vector<double> q = dice.Pose(0.4, false);
    const Truth truth = oracle.Judge(q);
    PerEnvelope<double> least = {0.5, 0.5};
    for (int pair = 0; pair < std::ssize(cell.pairs); ++pair) {
      const PairTruth alone = oracle.Measure(q, pair);
      least = {std::min(least[kNominal], alone.distance),
               std::min(least[kWorstCase], alone.distance - alone.deflection)};
    }
    for (const Envelope envelope : kEnvelopes)
      ASSERT_NEAR(truth.readings[envelope].distance, least[envelope], 1e-9) << pose;
    if (pose % 10 == 0) exact::Audit(*exact_cell, q, truth, 0.5);
    ++contacts[least[kNominal] == 0 ? 1 : 0];
  }
  EXPECT_GT(std::min(contacts[0], contacts[1]), 5);
}

TEST_P(OracleProperty, ABallThatGrazesAHugeSkewedPlateIsNotRuledOutByThePlatesBox) {
  // Floats misplace the face of such a box by far more than these gaps.
  Dice dice(6);
  for (int trial = 0; trial < 40; ++trial) {
    const Shape plate = At(Box{{2000, 1500, 3}}, dice.Point(5), dice.Point(3));
    exact::Oracle oracle(exact::MakeExactCell(TwoBodies({plate}, {At(Sphere{0.01})}), 1e-5), 0);
    for (const double gap : {-1e-8, 1e-8}) {
      const Eigen::Vector3d p_W = plate.X_BG * Eigen::Vector3d(990, -740, 1.51 + gap);
      EXPECT_EQ(oracle.IsHazard(std::vector{p_W.x(), p_W.y(), p_W.z(), 0.0, 0.0, 0.0}, kNominal),
                gap < 0)
          << trial;
    }
  }
}

TEST_P(OracleProperty, VoxelsProveDeepOverlapsAndNothingElse) {
  // A ball of radius 0.05 and an L, which is a unit cube less one quarter.
  const std::vector<Shape> boxes = {At(Box{{1, 0.5, 1}}, {0, -0.25, 0}),
                                    At(Box{{0.5, 0.5, 1}}, {-0.25, 0.25, 0})};
  const exact::Solid ell(std::vector{At(MeshOfBoxes(boxes), {0, 0, 0}, {0.3, 0.2, 0.1})}, 1e-5);
  const exact::Solid ball(std::vector{At(Sphere{0.05})}, 1e-5);
  const exact::Interior inside_ell(ell);
  const exact::Interior inside_ball(ball);
  const Eigen::Isometry3d X_WA = MakePose({40, -3, 2}, {1, 2, 3});
  Dice dice(12);
  int deep = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const Eigen::Vector3d p = dice.Point(0.6);
    double depth = -kInfinity;  // In the box in which it is deepest.
    for (const Shape& box : boxes) {
      const Eigen::Vector3d half = std::get<Box>(box.geometry).size / 2;
      depth = std::max(depth, (half - (p - box.X_BG.translation()).cwiseAbs()).minCoeff());
    }
    const Eigen::Isometry3d X_WB =
        X_WA * MakePose({0, 0, 0}, {0.3, 0.2, 0.1}) * MakePose(p, dice.Point(3));
    const bool is_proven =
        exact::Interior::Overlap(inside_ell, inside_ball, {ell.tree, X_WA, ball.tree, X_WB});
    ASSERT_TRUE(is_proven ? depth >= 0 : depth < 0.2) << p.transpose();
    deep += depth >= 0.2 ? 1 : 0;
  }
  EXPECT_GT(deep, 30);
}

/// A ring on a fixed link, and smaller ones that a turning and then a sliding joint swing past it.
Cell SwingingRings(double limit, double multiplier) {
  Cell cell = TwoBodies({At(ToothedRing(1))}, {At(ToothedRing(0.3), {1.6, 0, 0})});
  cell.joints = {{"turn", Motion::kTurns, -limit, limit}, {"slide", Motion::kSlides, -0.3, 0.3}};
  cell.links.resize(3);
  cell.links[1].motion = Motion::kTurns;
  cell.links[1].axis = Eigen::Vector3d(0.3, 0, 1).normalized();
  cell.links[1].multiplier = multiplier;
  cell.bodies[0].kind = BodyKind::kLink;
  cell.bodies[1].link = 1;
  cell.bodies[1].fixed_deflection = 0.02;
  cell.bodies.push_back({"tip", BodyKind::kLink, 2, 0, {At(ToothedRing(0.2), {-1.3, 0, 0})}, {}});
  cell.pairs = {{0, 1}, {0, 2}};
  return cell;
}

TEST_P(OracleProperty, GridsOverOneOrTwoJointsChangeNoAnswer) {
  for (const auto& [limit, multiplier] : {std::pair(1.5, 1.0), {4.0, 1.0}, {4.0, 0.7}}) {
    const auto exact_cell = exact::MakeExactCell(SwingingRings(limit, multiplier), 1e-5);
    ASSERT_TRUE(exact_cell->grids[0] && exact_cell->grids[1]);
    exact::Oracle oracle(exact_cell, 0.1);
    Dice dice(13);
    std::array<int, 2> verdicts{};
    for (int pose = 0; pose < 150; ++pose) {
      // Some lie beyond the joints' limits, and so beyond the grids.
      const std::vector q = {dice.Between(-2 * limit, 2 * limit), dice.Between(-0.4, 0.4)};
      const Truth& truth = oracle.Judge(q);
      ASSERT_NO_THROW(exact::Audit(*exact_cell, q, truth, 0.1)) << limit << ", " << pose;
      ++verdicts[truth.readings[kNominal].raised ? 1 : 0];
    }
    EXPECT_GT(std::min(verdicts[0], verdicts[1]), 10) << limit;
  }
}

TEST_P(OracleProperty, WhoFilledAGridChangesNoBitOfADistance) {
  const Cell cell = SwingingRings(4, 1);
  Dice dice(14);
  std::vector<std::vector<double>> poses(200);
  for (std::vector<double>& q : poses) q = dice.Configuration(cell);
  const auto distances = [&](const std::shared_ptr<const exact::ExactCell>& exact_cell, int start) {
    exact::Oracle oracle(exact_cell, 0.3);
    std::vector<double> found(poses.size());
    for (std::size_t i = start; i < start + poses.size(); ++i) {
      oracle.Forget();
      found[i % poses.size()] = oracle.Judge(poses[i % poses.size()]).readings[kNominal].distance;
    }
    return found;
  };
  const auto shared = exact::MakeExactCell(cell, 1e-5);
  auto other_thread = std::async(std::launch::async, distances, shared, 70);
  const std::vector<double> this_thread = distances(shared, 140);
  EXPECT_EQ(other_thread.get(), this_thread);
  EXPECT_EQ(distances(exact::MakeExactCell(cell, 1e-5), 0), this_thread);
}

INSTANTIATE_TEST_SUITE_P(Targets, OracleProperty, AllTargets(), TargetName);

}  // namespace
}  // namespace nearmiss::test
