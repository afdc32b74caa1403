#include "oracles/fit/fit_links.h"

#include <gtest/gtest.h>

#include "model/geometry/mesh.h"
#include "oracles/fit/growing_hull.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

const std::vector<Shape> kElbow = {At(Box{{0.4, 0.08, 0.06}}),
                                   At(Box{{0.06, 0.3, 0.07}}, {0.16, 0.13, 0})};

/// Body a is a robot's only link, and body b a point that measures its model.
struct FittedLink {
  FittedLink(const std::vector<Shape>& truth, const FitSettings& settings,
             const std::vector<Shape>& earlier = {}, double clearance = 0)
      : cell(TwoBodies(truth, {At(Sphere{0})})) {
    cell.robots = {"r"};
    cell.bodies[0].kind = BodyKind::kLink;
    cell.bodies[0].robot = 0;
    cell.bodies[0].fitted = true;
    cell.bodies[0].model = earlier;
    cell.pairs[0].clearance = clearance;
    result = fit::FitLinks(settings, {}, !earlier.empty(), cell)[0];
    checker.emplace(cell, false);
  }

  double DistanceTo(const Eigen::Vector3d& p) {
    return checker->PairDistance(std::vector{p.x(), p.y(), p.z(), 0.0, 0.0, 0.0}, 0)[kNominal];
  }

  /// The greatest distance from the model of many points in these boxes and on them.
  double Furthest(const std::vector<Shape>& boxes) {
    Dice dice(1);
    double furthest = -kInfinity;
    for (int probe = 0; probe < 6000; ++probe) {
      const Shape& box = boxes[probe % boxes.size()];
      const Eigen::Vector3d unit = dice.Point(0.8).cwiseMax(-0.5).cwiseMin(0.5);
      furthest = std::max(
          furthest, DistanceTo(box.X_BG * unit.cwiseProduct(std::get<Box>(box.geometry).size)));
    }
    return furthest;
  }

  [[nodiscard]] const std::vector<Shape>& model() const { return cell.bodies[0].model; }

  Cell cell;
  fit::LinkFit result;
  std::optional<runtime::RuntimeChecker> checker;
};

TEST(FitLinks, EnclosesWithinTheBudgetInEveryKindOfShape) {
  for (const FitShapes shapes : {FitShapes::kSpheres, FitShapes::kCapsules, FitShapes::kHybrid}) {
    for (const int budget : {1, 5}) {
      FittedLink fitted({At(MeshOfBoxes(kElbow))}, {.shapes = shapes, .budget = budget});
      EXPECT_LE(fitted.model().size(), budget);
      EXPECT_LT(fitted.Furthest(kElbow), 0);
      EXPECT_GT(fitted.Furthest(kElbow), -0.001);
      // Only more than one shape can leave the crook of the elbow free.
      EXPECT_EQ(fitted.DistanceTo({0, 0.15, 0}) > 0, budget > 1);
    }
  }
}

TEST(SampledBody, FindsThePointsThatACreaseLeavesOutside) {
  // The balls hold the bar's corners. Its edges' middles are √(0.1² + 2 × 0.02²) from both centres.
  const std::vector<Shape> bar = {At(Box{{0.37, 0.04, 0.04}}, {0.013, 0, 0})};
  const std::vector<Shape> balls = {At(Sphere{0.103}, {-0.1, 0, 0}),
                                    At(Sphere{0.103}, {0.1, 0, 0})};
  double furthest = 0;
  for (const Eigen::Vector3d& p : fit::SampledBody(bar).PointsOutside(balls, 100, 1e-6))
    furthest = std::max(furthest, std::hypot(std::abs(p.x()) - 0.1, p.y(), p.z()) - 0.103);
  EXPECT_NEAR(furthest, std::sqrt(0.0108) - 0.103, 1e-4);
}

TEST(AlarmEdges, AreTheOtherModelsSpheresWhereTheyOnlyJustAlarmOrDoNot) {
  Cell cell = TwoBodies({At(Sphere{0.1})}, {At(Sphere{0.2})});
  cell.bodies[0].fitted = true;
  cell.pairs[0].margin = 0.01;
  std::vector<double> samples;
  for (const double x : {0.2, 0.305, 0.315, 0.5}) samples.insert(samples.end(), {x, 0, 0, 0, 0, 0});
  const fit::AlarmEdges edges = fit::FindAlarmEdges(cell, {samples, 6}, 0.02);
  EXPECT_TRUE(edges[1].empty());
  ASSERT_EQ(edges[0].size(), 2);
  for (const int i : {0, 1}) {
    ASSERT_EQ(edges[0][i].balls.size(), 1);
    EXPECT_NEAR(edges[0][i].balls[0].p_B.x(), 0.305 + 0.01 * i, 1e-12);
    EXPECT_NEAR(edges[0][i].balls[0].radius, 0.21, 1e-12);
    EXPECT_EQ(edges[0][i].share, 0.5);
  }
}

TEST(FitLinks, FindsTheLeastSphereAroundABox) {
  const FittedLink fitted({At(Box{{0.2, 0.4, 0.4}}, {1, 2, 3}, {1, 2, 3})},
                          {.shapes = FitShapes::kSpheres, .budget = 1});
  EXPECT_NEAR(std::get<Sphere>(fitted.model().at(0).geometry).radius, 0.3, 0.001);
  EXPECT_NEAR(fitted.result.excess, 0.2, 0.002);
}

TEST(FitLinks, KeepsSpheresOnABoomWithinTheToleranceWithFewToSpare) {
  const FittedLink fitted({At(Capsule{0.05, 0.3})},
                          {.shapes = FitShapes::kSpheres, .tolerance = 0.005});
  for (const Shape& shape : fitted.model()) {
    const Eigen::Vector3d c = shape.X_BG.translation();
    const double off_axis = std::hypot(c.x(), c.y(), std::max(std::abs(c.z()) - 0.15, 0.0));
    EXPECT_LE(off_axis + std::get<Sphere>(shape.geometry).radius - 0.05, 0.00505);
  }
  // A sphere of 55 mm spans 45.8 mm of the boom, so it takes 7 or 8.
  EXPECT_GE(fitted.model().size(), 7);
  EXPECT_LE(fitted.model().size(), 11);
}

TEST(FitLinks, GivesAPlainBoomACapsuleOfItsRadius) {
  const Cylinder boom{0.07, 1.5};
  for (const FitShapes shapes : {FitShapes::kHybrid, FitShapes::kCapsules}) {
    for (const Geometry& truth : {Geometry(boom), Geometry(Mesh{Triangles(boom, 5e-4), "boom"})}) {
      const FittedLink fitted({At(truth, {0.1, 0.2, 0.3}, {0.5, 1, 0})}, {.shapes = shapes});
      for (const Shape& shape : fitted.model()) {
        const auto* capsule = std::get_if<Capsule>(&shape.geometry);
        ASSERT_NE(capsule, nullptr);
        if (capsule->length > 0.5) {
          EXPECT_NEAR(capsule->radius, 0.07, 0.02 * 0.07);
        }
      }
      EXPECT_GT(std::ranges::count_if(
                    fitted.model(),
                    [](const Shape& s) { return std::get<Capsule>(s.geometry).length > 0.5; }),
                0);
    }
  }
}

TEST(FitLinks, LeavesTheRoomThatAClearanceNeeds) {
  for (const FitShapes shapes : {FitShapes::kSpheres, FitShapes::kHybrid}) {
    FittedLink fitted({At(MeshOfBoxes(kElbow))}, {.shapes = shapes, .budget = 4}, {}, 0.01);
    EXPECT_LT(fitted.Furthest(kElbow), -0.01);
    EXPECT_GT(fitted.Furthest(kElbow), -0.012);
  }
}

TEST(FitLinks, TakesOpenFlatAndDegenerateMeshes) {
  for (const Mesh& mesh : {MeshOfTriangles({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}),
                           MeshOfTriangles({{0, 0, 0}, {1, 1, 1}, {2, 2, 2}}),
                           MeshOfTriangles({{1, 2, 3}, {1, 2, 3}, {1, 2, 3}})}) {
    for (const FitShapes shapes : {FitShapes::kSpheres, FitShapes::kCapsules, FitShapes::kHybrid}) {
      FittedLink fitted({At(mesh)}, {.shapes = shapes, .budget = 2});
      const std::vector<Eigen::Vector3d>& p = mesh.data->vertices;
      EXPECT_LE(fitted.DistanceTo(p.front()), 0);
      EXPECT_LE(fitted.DistanceTo((p.front() + p.back()) / 2), 0);
      EXPECT_GT(fitted.DistanceTo({6, 6, 6}), 3);
    }
  }
}

TEST(Repair, GrowsOnlyTheShapeThatFallsShortAndOnlyAsFarAsItMust) {
  const std::vector truth = {At(Sphere{0.1}), At(Sphere{0.1}, {0.5, 0, 0})};
  const std::vector model = {At(Sphere{0.11}), At(Sphere{0.097}, {0.5, 0, 0})};
  const FittedLink fitted(truth, {}, model);
  ASSERT_EQ(fitted.model().size(), 2);
  EXPECT_EQ(fitted.model()[0], model[0]);
  EXPECT_EQ(fitted.model()[1].X_BG.matrix(), model[1].X_BG.matrix());
  EXPECT_NEAR(std::get<Sphere>(fitted.model()[1].geometry).radius, 0.1001, 0.0001);
  EXPECT_EQ(FittedLink(truth, {}, fitted.model()).model(), fitted.model());
}

TEST(Repair, AddsASphereForACameraAndLeavesTheBoomThin) {
  const Shape camera = At(Box{{0.06, 0.06, 0.06}}, {0.13, 0, 0.5});
  FittedLink fitted({At(Capsule{0.1, 3}), camera}, {}, {At(Capsule{0.101, 3})});
  EXPECT_LT(std::get<Capsule>(fitted.model()[0].geometry).radius, 0.104);
  EXPECT_GE(fitted.result.changes.added, 1);
  EXPECT_LT(fitted.Furthest({camera}), 0);
}

TEST(Repair, GrowsBoxesCylindersAndHulls) {
  const std::vector truth = {At(Box{{0.2, 0.2, 0.2}})};
  for (const Geometry& small :
       std::vector<Geometry>{Box{{0.19, 0.2, 0.2}}, Cylinder{0.14, 0.19}, MeshCube(0.19)}) {
    FittedLink fitted(truth, {}, {At(small)});
    EXPECT_EQ(fitted.model()[0].geometry.index(), small.index());
    EXPECT_LT(fitted.Furthest(truth), 0);
    EXPECT_GT(fitted.Furthest(truth), -0.005);
  }
}

TEST(GrowingHull, FollowsTheVolumeOfALattice) {
  fit::GrowingHull hull(5);
  for (int z = 0; z <= 4; ++z) {
    for (int i = 0; i < 12; ++i) hull.Add(Eigen::Vector3i(i % 4, i / 4, z).cast<double>());
    EXPECT_NEAR(hull.volume(), 6 * z, 0.01);
  }
}

}  // namespace
}  // namespace nearmiss::test
