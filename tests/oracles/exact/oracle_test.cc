#include "oracles/exact/oracle.h"

#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "base/supervision.h"
#include "oracles/exact/auditor.h"
#include "oracles/exact/cgal/convex_hull.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

using exact::Oracle;

constexpr double kNanometre = 1e-9;
constexpr double kTessellation = 1e-5;
const Box kUnitBox{{1, 1, 1}};

/// Judges in both orders, with both entry points, and has the auditor check each claim.
PairTruth Measure(const std::vector<Shape>& a, const std::vector<Shape>& b, double clearance = 0) {
  PairTruth truth;
  for (const bool swapped : {true, false}) {
    Cell cell = swapped ? TwoBodies(b, a) : TwoBodies(a, b);
    cell.pairs[0].clearance = clearance;
    const auto exact_cell = exact::MakeExactCell(cell, kTessellation);
    Oracle oracle(exact_cell, 10);
    const PairTruth other = std::exchange(truth, oracle.Measure(kUnmoved, 0));
    exact::AuditPair(*exact_cell, kUnmoved, 0, truth);
    exact::Audit(*exact_cell, kUnmoved, oracle.Judge(kUnmoved), 10);
    EXPECT_EQ(oracle.IsHazard(kUnmoved, kNominal), truth.hazard[kNominal]);
    EXPECT_NEAR((truth.p_WA - truth.p_WB).norm(), truth.distance, kNanometre);
    EXPECT_TRUE(swapped || std::abs(other.distance - truth.distance) < kNanometre);
  }
  return truth;
}

double Distance(const Shape& a, const Shape& b) { return Measure({a}, {b}).distance; }

Mesh WithoutLastTriangle(const Mesh& mesh) {
  TriangleMesh open = *mesh.data;
  open.triangles.pop_back();
  return {std::make_shared<TriangleMesh>(open), "open"};
}

TEST(Oracle, SmallSolidsInsideACubeAreInContact) {
  EXPECT_EQ(Distance(At(MeshCube(1)), At(MeshCube(0.1))), 0);
  EXPECT_EQ(Distance(At(MeshCube(1)), At(Sphere{0.05})), 0);
  EXPECT_EQ(Distance(At(Sphere{1}), At(MeshCube(0.1))), 0);
  EXPECT_EQ(Distance(At(Cylinder{1, 1}), At(WithoutLastTriangle(MeshCube(0.1)))), 0);
}

TEST(Oracle, OneComponentInsideIsEnough) {
  const Box small{{0.1, 0.1, 0.1}};
  EXPECT_EQ(Distance(At(MeshCube(1)), At(MeshOfBoxes({At(small, {5, 0, 0}), At(small)}))), 0);
}

TEST(Oracle, OpenMeshesAndChambersAreSurfaces) {
  Mesh chamber = MeshCube(1);
  chamber.solid = false;
  EXPECT_NEAR(Distance(At(chamber), At(MeshCube(0.1))), 0.45, kNanometre);
  EXPECT_NEAR(Distance(At(WithoutLastTriangle(MeshCube(1))), At(Sphere{0.05})), 0.45, kNanometre);
}

TEST(Oracle, OverlappingShellsDoNotCancel) {
  const Shape probe = At(Sphere{0.001}, {0.3, 0.1, 0.05});
  EXPECT_EQ(Distance(At(MeshOfBoxes({At(kUnitBox), At(Box{{0.8, 0.8, 0.8}}, {0.5, 0, 0})})), probe),
            0);
  EXPECT_EQ(Distance(At(MeshOfBoxes({At(kUnitBox), At(kUnitBox)})), probe), 0);  // Listed twice.
  EXPECT_EQ(Distance(At(MeshOfBoxes({At(kUnitBox), At(kUnitBox, {1, 0, 0})})), probe),
            0);  // One face shared.
  // One edge shared, so that they are one component, which winds twice around the probe.
  EXPECT_EQ(Distance(At(MeshOfBoxes({At(kUnitBox), At(Box{{2, 2, 1}}, {0.5, 0.5, 0})})), probe), 0);
}

TEST(Oracle, ShellsThatShareAnEdgeDoNotCancelHoweverTheyAreWound) {
  for (const int flipped : {1, 12}) {
    TriangleMesh mesh = *MeshOfBoxes({At(kUnitBox), At(Box{{0.5, 2, 1}}, {-0.25, 0.5, 0})}).data;
    for (int face = 0; face < flipped; ++face)
      std::swap(mesh.triangles[face][0], mesh.triangles[face][1]);
    EXPECT_EQ(Distance(At(Mesh{std::make_shared<TriangleMesh>(mesh), ""}),
                       At(Sphere{0.01}, {-0.2, 0, 0})),
              0);
  }
}

TEST(Oracle, ShellWithFlippedTrianglesIsStillSolid) {
  TriangleMesh mesh = *MeshCube(1).data;
  for (const int face : {0, 3, 4, 9}) std::swap(mesh.triangles[face][0], mesh.triangles[face][1]);
  EXPECT_EQ(Distance(At(Mesh{std::make_shared<TriangleMesh>(mesh), ""}), At(Sphere{0.01})), 0);
}

TEST(Oracle, NotchOfAConcaveSolidIsOutside) {
  const Mesh ell = MeshOfBoxes({At(kUnitBox), At(kUnitBox, {1, 0, 0}), At(kUnitBox, {0, 1, 0})});
  EXPECT_NEAR(Distance(At(ell), At(MeshCube(0.25), {1, 1, 0})), 0.375, kNanometre);
}

TEST(Oracle, ClosedForms) {
  const Box box{{0.2, 0.2, 0.2}};
  EXPECT_NEAR(Distance(At(box), At(box, {0.15, -0.25, -0.25})), 0.05 * std::sqrt(2), kNanometre);
  EXPECT_EQ(Distance(At(MeshCube(1)), At(Sphere{0.1}, {0.55, 0.2, 0.1})), 0);
  const Eigen::Vector3d along_x(0, std::numbers::pi / 2, 0);
  EXPECT_NEAR(Distance(At(Capsule{0.1, 2}), At(Capsule{0.2, 2}, {0.3, 1, 0.2}, along_x)), 0.7,
              kNanometre);
  EXPECT_NEAR(Distance(At(Capsule{0.1, 2}), At(Capsule{0.2, 2}, {0, 1, 0.5})), 0.7, kNanometre);
  EXPECT_NEAR(Distance(At(kUnitBox), At(kUnitBox, {2, 0, 0}, {0, 0, std::numbers::pi / 4})),
              1.5 - std::sqrt(0.5), kNanometre);
  const double from_cylinder = Distance(At(Cylinder{0.5, 1}), At(Sphere{0.1}, {0.6, 0.8, 0}));
  EXPECT_THAT(from_cylinder,
              testing::AllOf(testing::Ge(0.4 - kNanometre), testing::Le(0.4 + kTessellation)));
}

TEST(Oracle, NearestPointsAreInTheWorldAndInOrder) {
  const PairTruth truth = Measure({At(MeshCube(1), {1, 0, 0})}, {At(Sphere{0.1}, {2, 0, 0})});
  EXPECT_TRUE(truth.p_WA.isApprox(Eigen::Vector3d(1.5, 0, 0)));
  EXPECT_TRUE(truth.p_WB.isApprox(Eigen::Vector3d(1.9, 0, 0)));
}

TEST(Oracle, CrossingTrianglesShareTheirContactPoint) {
  const PairTruth truth = Measure({At(MeshOfTriangles({{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}}))},
                                  {At(MeshOfTriangles({{1, 2, -1}, {1, 2, 1}, {1, 2, 3}}))});
  EXPECT_EQ(truth.distance, 0);
  EXPECT_TRUE(truth.p_WA.isApprox(Eigen::Vector3d(1, 2, 0)));
}

TEST(Oracle, ZeroAreaTrianglesKeepTheirExtent) {
  const Shape segment = At(MeshOfTriangles({{0, 0, 0}, {0.5, 0.5, 0}, {1, 1, 0}}));
  const Shape point = At(MeshOfTriangles({{0.25, 0.25, 0}, {0.25, 0.25, 0}, {0.25, 0.25, 0}}));
  EXPECT_NEAR(Distance(segment, At(Sphere{0.1}, {1, 0, 0})), std::sqrt(0.5) - 0.1, kNanometre);
  EXPECT_EQ(Distance(segment, point), 0);
  EXPECT_EQ(Distance(point, point), 0);
  EXPECT_EQ(Distance(segment, At(MeshOfTriangles({{1, 0, 0}, {0, 1, 0}, {0, 1, 0}}))), 0);
}

TEST(Oracle, TouchingIsContactAndOneStepOfADoubleIsNot) {
  const auto flat = [](double x) {
    return At(MeshOfTriangles({{x, 0.25, 0}, {3, 0, 0}, {3, 1, 0}}));
  };
  const Shape left = At(MeshOfTriangles({{1, 0, 0}, {1, 1, 0}, {0, 0, 0}}));
  EXPECT_EQ(Distance(left, flat(1)), 0);  // Coplanar, a corner on an edge.
  EXPECT_GT(Distance(left, flat(std::nextafter(1.0, 2.0))), 0);
  EXPECT_EQ(Distance(At(kUnitBox), At(kUnitBox, {1, 0.25, 0.5})), 0);
  EXPECT_GT(Distance(At(kUnitBox), At(kUnitBox, {1 + 0x1p-52, 0.25, 0.5})), 0);
  EXPECT_EQ(Distance(At(Sphere{0.25}), At(Sphere{0.25}, {0.5, 0, 0})), 0);
  EXPECT_EQ(Distance(At(Sphere{2}), At(Sphere{3}, {3, 4, 0})), 0);
  EXPECT_GT(Distance(At(Sphere{2}), At(Sphere{std::nextafter(3.0, 0.0)}, {3, 4, 0})), 0);
}

TEST(Oracle, ClearanceIsComparedExactly) {
  const std::vector a = {At(kUnitBox)};
  const std::vector b = {At(kUnitBox, {1.375, 1.5, 0})};  // 3, 4, 5.
  EXPECT_TRUE(Measure(a, b, 0.625).hazard[kNominal]);
  EXPECT_FALSE(Measure(a, b, std::nextafter(0.625, 0.0)).hazard[kNominal]);
}

TEST(Oracle, TiesGoToTheFirstPairAndNoVerdictDependsOnTheCap) {
  Cell cell = TwoBodies({At(Sphere{0.5}, {2, 0, 0})}, {At(Sphere{0.5})});
  cell.bodies.push_back({"c", BodyKind::kObstacle, 0, kNone, {At(Box{{1, 9, 9}}, {-2, 0, 0})}, {}});
  cell.pairs = {{0, 1}, {1, 2}};
  cell.pairs[1].deflection = 1;
  const auto exact_cell = exact::MakeExactCell(cell, kTessellation);
  const Truth wide = Oracle(exact_cell, 5).Judge(kUnmoved);
  EXPECT_EQ(wide.readings[kNominal].pair, 0);
  EXPECT_EQ(wide.readings[kWorstCase].pair, 1);
  const Truth narrow = Oracle(exact_cell, 0.01).Judge(kUnmoved);
  EXPECT_EQ(narrow.readings[kNominal].distance, 0.01);
  EXPECT_EQ(narrow.readings[kNominal].pair, kNone);
  const Truth none = Oracle(exact_cell, 0).Judge(kUnmoved);
  EXPECT_FALSE(none.readings[kNominal].raised);
  EXPECT_TRUE(none.readings[kWorstCase].raised);
}

TEST(Oracle, RefusesBadConfigurations) {
  Oracle oracle(exact::MakeExactCell(TwoBodies({At(kUnitBox)}, {At(kUnitBox)}), kTessellation), 1);
  EXPECT_THROW((void)oracle.Judge(std::vector<double>(5)), std::invalid_argument);
  EXPECT_THROW((void)oracle.Judge(std::vector<double>(6, std::nan(""))), std::invalid_argument);
}

TEST(Auditor, CatchesEachKindOfFalseClaim) {
  const auto exact_cell =
      exact::MakeExactCell(TwoBodies({At(MeshCube(1))}, {At(MeshCube(0.1))}), kTessellation);
  const std::vector<double> apart = {1, 0, 0, 0, 0, 0};  // By 0.45.
  const auto claim = [](double distance, bool hazard) {
    Truth truth{{Reading{hazard, distance, 0}, Reading{hazard, distance, 0}}, {}};
    if (hazard) truth.hazards.push_back({0, true});
    return truth;
  };
  EXPECT_NO_THROW(exact::Audit(*exact_cell, apart, claim(0.45, false), 1));
  for (const Truth& lie : {claim(0.45 + 2e-9, false), claim(0.45 - 2e-9, false), claim(0, true)}) {
    EXPECT_THROW(exact::Audit(*exact_cell, apart, lie, 1), exact::AuditFailure);
  }
  EXPECT_THROW(exact::Audit(*exact_cell, kUnmoved, claim(0.45, false), 1),
               exact::AuditFailure);  // Contained.
  EXPECT_THROW(exact::AuditPair(*exact_cell, kUnmoved, 0, {0.45}), exact::AuditFailure);
}

TEST(ConvexHull, SurvivesPointsThatAreAllButFlat) {
  Dice dice(1);
  const Eigen::Matrix3d tilt = At(Sphere{}, {0, 0, 0}, {0.3, 0.5, 0.7}).X_BG.linear();
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Eigen::Vector3d> points(30);
    for (Eigen::Vector3d& p : points) p = tilt * Eigen::Vector3d(dice.Below(5), dice.Below(5), 0);
    const std::vector<Eigen::Vector3d> corners = exact::HullVertices(points);
    const auto height = [direction = dice.Direction()](const Eigen::Vector3d& p) {
      return direction.dot(p);
    };
    EXPECT_NEAR(height(std::ranges::max(corners, {}, height)),
                height(std::ranges::max(points, {}, height)), 1e-14);
  }
}

TEST(ConvexHull, EndsAtAStop) {
  const std::vector<Eigen::Vector3d> corners = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                                {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
  std::atomic<bool> stop = false;
  Supervise({&stop}, [&] {
    EXPECT_EQ(exact::ConvexHull(corners).value().triangles.size(), 8);
    stop = true;
    EXPECT_THROW((void)exact::ConvexHull(corners), Cancelled);
  });
}

TEST(ConvexHull, TetrahedronFacesOutwardsInAnyOrder) {
  const std::vector<Eigen::Vector3d> corners = {{1, 1, 1}, {3, 1, 1},          {1, 4, 1},
                                                {1, 1, 6}, {1.25, 1.25, 1.25}, {1, 1, 1}};
  for (const int count : {4, 5, 6}) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    do {
      std::vector<Eigen::Vector3d> points;
      points.reserve(count);
      for (const int i : order) points.push_back(corners[i]);
      const TriangleMesh hull = exact::ConvexHull(points).value();
      double six_volumes = 0;
      for (const auto& [a, b, c] : hull.triangles) {
        six_volumes += hull.vertices[a].dot(hull.vertices[b].cross(hull.vertices[c]));
      }
      ASSERT_EQ(six_volumes, 2 * 3 * 5);
    } while (std::ranges::next_permutation(order).found);
  }
}

}  // namespace
}  // namespace nearmiss::test
