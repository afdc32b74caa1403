#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "model/geometry/mesh.h"
#include "oracles/exact/cgal/convex_hull.h"
#include "oracles/exact/oracle.h"
#include "oracles/runtime/hull_support.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"
#include "tests/support/vector_targets.h"

namespace nearmiss::test {
namespace {

using runtime::Contact;
using runtime::RuntimeChecker;

constexpr double kPromisedGap = 50e-6;

Geometry MakeGeometry(const std::string& kind) {
  if (kind == "Sphere") return Sphere{0.25};
  if (kind == "Capsule") return Capsule{0.125, 0.75};
  if (kind == "Box") return Box{{0.5, 0.25, 1}};
  if (kind == "Cylinder") return Cylinder{0.25, 0.5};
  Dice dice(5);
  std::vector<Eigen::Vector3d> points(20);
  for (Eigen::Vector3d& p : points) p = dice.Point(0.3) + Eigen::Vector3d(0.1, 0, 0);
  return Mesh{std::make_shared<TriangleMesh>(exact::ConvexHull(points).value()), "hull"};
}

/// How far the shape reaches along a unit direction, from its definition.
double Height(const Geometry& geometry, const Eigen::Isometry3d& X_WG, const Eigen::Vector3d& n_W) {
  const Eigen::Vector3d n = X_WG.linear().transpose() * n_W;
  const auto of_mesh = [&](const Mesh& mesh) {
    double height = -kInfinity;
    for (const Eigen::Vector3d& p : mesh.data->vertices) height = std::max(height, n.dot(p));
    return height;
  };
  return n_W.dot(X_WG.translation()) +
         std::visit(
             Overloaded{[](const Sphere& s) { return s.radius; },
                        [&](const Capsule& c) { return c.radius + c.length / 2 * std::abs(n.z()); },
                        [&](const Cylinder& c) {
                          return c.radius * n.head<2>().norm() + c.length / 2 * std::abs(n.z());
                        },
                        [&](const Box& b) { return n.cwiseAbs().dot(b.size) / 2; }, of_mesh},
             geometry);
}

/// The widest gap that a search over directions finds. The signed distance is the widest there is.
template <class Gap>
double WidestGap(Gap gap, const Eigen::Vector3d& also_from, Dice& dice) {
  double widest = -kInfinity;
  for (int start = 0; start < 6; ++start) {
    Eigen::Vector3d n = start == 0 ? also_from : dice.Direction();
    for (int step = 0; step < 400; ++step) {
      const Eigen::Vector3d other = (n + 2 * std::pow(0.975, step) * dice.Direction()).normalized();
      if (gap(other) > gap(n)) n = other;
    }
    widest = std::max(widest, gap(n));
  }
  return widest;
}

using ShapePair = testing::TestWithParam<std::tuple<std::string, std::string>>;

TEST_P(ShapePair, DistanceDepthPointsAndNormalAreRight) {
  const Geometry a = MakeGeometry(std::get<0>(GetParam()));
  const Geometry b = MakeGeometry(std::get<1>(GetParam()));
  const Cell cell = TwoBodies({At(a)}, {At(b)});
  RuntimeChecker checker(cell, false);
  exact::Oracle oracle(exact::MakeExactCell(cell, 1e-5), 0);
  Dice dice(1);
  std::array<int, 2> overlaps{};
  for (int pose = 0; pose < 300; ++pose) {
    const std::vector<double> q = pose == 0 ? kUnmoved : dice.Pose(0.6, pose % 2 == 0);
    SCOPED_TRACE(fmt::format("{}", fmt::join(q, ", ")));
    const runtime::Status status = checker.Check(q, 10);
    const Contact contact = status.nearest.value();
    const double distance = status.readings[kNominal].distance;
    const Eigen::Isometry3d X_WB = PoseOfB(q);
    const auto height_a = [&](const Eigen::Vector3d& n) {
      return Height(a, Eigen::Isometry3d::Identity(), n);
    };
    const auto gap = [&](const Eigen::Vector3d& n) { return -Height(b, X_WB, -n) - height_a(n); };

    ASSERT_NEAR(contact.distance, distance, 2e-6);
    ASSERT_LE(contact.distance, gap(contact.n_W)) << "the normal does not prove the distance";
    ASSERT_LE(WidestGap(gap, contact.n_W, dice), distance + kPromisedGap);
    const PairTruth truth = oracle.Measure(q, 0);
    ASSERT_NEAR(std::max(distance, 0.0), truth.distance, kPromisedGap);
    ASSERT_TRUE(status.readings[kNominal].raised || !truth.hazard[kNominal]);
    ++overlaps[distance < 0 ? 1 : 0];

    ASSERT_NEAR(contact.n_W.dot(contact.p_WPA), height_a(contact.n_W), kPromisedGap);
    ASSERT_NEAR((contact.p_WPB - contact.p_WPA).norm(), std::abs(distance), kPromisedGap);
    for (int probe = 0; probe < 30; ++probe) {  // Each point lies in its shape.
      const Eigen::Vector3d n = dice.Direction();
      ASSERT_LE(n.dot(contact.p_WPA), height_a(n) + kPromisedGap);
      ASSERT_LE(n.dot(contact.p_WPB), Height(b, X_WB, n) + 10 * kPromisedGap);
    }
    ASSERT_LT((X_WB * contact.p_BPB - contact.p_WPB).norm() +
                  (X_WB.linear() * contact.n_B - contact.n_W).norm(),
              1e-12);
    ASSERT_LT((contact.p_APA - contact.p_WPA).norm() + (contact.n_A - contact.n_W).norm(), 1e-12);
  }
  EXPECT_GT(std::min(overlaps[0], overlaps[1]), 20);
}

const auto kKinds = testing::Values("Sphere", "Capsule", "Box", "Cylinder", "Hull");
INSTANTIATE_TEST_SUITE_P(All, ShapePair, testing::Combine(kKinds, kKinds), [](const auto& kinds) {
  return std::get<0>(kinds.param) + std::get<1>(kinds.param);
});

using ShapesInLanes = OnEachTarget;

TEST_P(ShapesInLanes, ABatchEqualsOnePairAtATimeInAlignedAndSkewedPoses) {
  const std::array kinds = {"Sphere", "Capsule", "Box", "Cylinder", "Hull"};
  Dice dice(8);
  std::vector<double> values;
  for (int pose = 0; pose < 400; ++pose) {
    std::ranges::copy(dice.Pose(0.6, pose % 2 == 0), std::back_inserter(values));
  }
  const Configurations q{values, 6};
  for (const char* a : kinds) {
    for (const char* b : kinds) {
      RuntimeChecker checker(TwoBodies({At(MakeGeometry(a))}, {At(MakeGeometry(b))}), false);
      CheckerAnswers answers;
      checker.Check(q, 10, answers);
      for (std::size_t i = 0; i < q.size(); ++i) {
        ASSERT_NEAR(answers.at(i, kNominal).distance, checker.Measure(q[i], 0).value().distance,
                    2e-6)
            << a << ", " << b << ", " << i;
      }
    }
  }
}

TEST_P(ShapesInLanes, TheContactOfManyShapesIsThatOfTheNearestTwo) {
  Dice dice(9);
  const auto cluster = [&] {
    std::vector<Shape> shapes;
    for (const char* kind : {"Capsule", "Box", "Cylinder", "Hull", "Hull", "Sphere"}) {
      shapes.push_back(At(MakeGeometry(kind), dice.Point(0.3), dice.Point(3)));
    }
    return shapes;
  };
  const std::vector<Shape> a = cluster();
  const std::vector<Shape> b = cluster();
  for (const bool swapped : {false, true}) {
    Cell cell = TwoBodies(a, b);
    if (swapped) cell.pairs = {{1, 0}};
    RuntimeChecker checker(cell, false);
    std::array<int, 2> overlaps{};
    for (int pose = 0; pose < 200; ++pose) {
      const std::vector<double> q = dice.Pose(1.2, false);
      const Contact contact = checker.Check(q, 10).nearest.value();
      const Contact alone = checker.Measure(q, 0).value();
      ASSERT_NEAR(contact.distance, alone.distance, 2e-6) << pose;
      ASSERT_GT(contact.n_W.dot(alone.n_W), 0.999) << pose;
      ASSERT_NEAR(contact.n_W.dot(contact.p_WPB - contact.p_WPA), contact.distance, kPromisedGap);
      ASSERT_LT((contact.p_WPA - alone.p_WPA).norm(), 0.01) << pose;
      ++overlaps[contact.distance < 0 ? 1 : 0];
    }
    EXPECT_GT(std::min(overlaps[0], overlaps[1]), 30);
  }
}

TEST_P(ShapesInLanes, HullSupportEqualsTryingEveryPoint) {
  Dice dice(6);
  for (const int count : {1, 7, 60, 3000}) {
    std::vector<Eigen::Vector3d> points(count);
    for (Eigen::Vector3d& p : points) p = dice.Direction().cwiseProduct(Eigen::Vector3d(3, 1, 0.1));
    const runtime::HullSupport support(points);
    for (int probe = 0; probe < 2000; ++probe) {
      // Whole numbers fall on the borders of the cells.
      const Eigen::Vector3d n =
          probe % 2 == 0 ? dice.Direction() : dice.Point(4).array().round().matrix().eval();
      const auto height = [&](const Eigen::Vector3d& p) { return n.dot(p); };
      ASSERT_NEAR(height(support.Farthest(n)), height(std::ranges::max(points, {}, height)), 1e-14);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, ShapesInLanes, AllTargets(), TargetName);

double Signed(const Shape& a, const Shape& b) {
  return RuntimeChecker(TwoBodies({a}, {b}), false)
      .Check(kUnmoved, 100)
      .readings[kNominal]
      .distance;
}

TEST(Proximity, CasesThatFclGetsWrong) {
  const Box box{{0.2, 0.2, 0.2}};
  EXPECT_NEAR(Signed(At(box), At(box, {0.15, -0.25, -0.25})), 0.05 * std::sqrt(2), kPromisedGap);
  EXPECT_NEAR(Signed(At(Sphere{0.25}), At(Sphere{0.25}, {0.5, 0, 0})), 0, kPromisedGap);
  EXPECT_LE(Signed(At(Sphere{0.25}), At(Sphere{0.25}, {0.5, 0, 0})), 0);
  EXPECT_NEAR(Signed(At(Sphere{0.1}), At(Sphere{0.2})), -0.3, kPromisedGap);
  EXPECT_NEAR(Signed(At(MeshCube(1)), At(MeshCube(0.1))), -0.55, kPromisedGap);
  EXPECT_NEAR(Signed(At(MeshOfTriangles({{0, 0, 0}, {0.5, 0.5, 0}, {1, 1, 0}})),
                     At(Sphere{0.1}, {1, 0, 0})),
              std::sqrt(0.5) - 0.1, kPromisedGap);
}

TEST(Proximity, AllButParallelBooms) {
  for (const double tilt : {0.0, 1e-16, 1e-12, 1e-9, 1e-8, 1e-7, 1e-5}) {
    // The far ends draw together by 5 m times the tilt.
    const double distance =
        Signed(At(Capsule{0.1, 10}), At(Capsule{0.1, 10}, {0.5, 0, 0}, {0, tilt, 0}));
    EXPECT_LE(distance, 0.3 - 5 * tilt) << tilt;
    EXPECT_GT(distance, 0.3 - 5 * tilt - 1e-6) << tilt;
  }
}

TEST(Proximity, AllButCoaxialCylinders) {
  for (const double offset : {0.0, 1e-6, 1e-4, 1e-3, 1e-2}) {
    const Cell cell =
        TwoBodies({At(Cylinder{2.1, 9})}, {At(Cylinder{1, 9}, {0.6 * offset, -0.8 * offset, 0.3})});
    EXPECT_NEAR(RuntimeChecker(cell, false).Measure(kUnmoved, 0).value().distance, offset - 3.1,
                kPromisedGap);
  }
}

TEST(Proximity, FlatHullsAndLargeCylinders) {
  const Shape sheet = At(MeshOfTriangles({{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}));
  EXPECT_NEAR(Signed(sheet, sheet), 0, kPromisedGap);
  EXPECT_NEAR(Signed(sheet, At(Sphere{0.1})), -0.1, kPromisedGap);
  EXPECT_NEAR(Signed(At(Cylinder{2.1, 9}), At(Cylinder{1, 9})), -3.1, kPromisedGap);
  EXPECT_NEAR(Signed(At(Cylinder{2.1, 9}), At(Capsule{0.1, 3}, {0.003, 0.004, 0})), -2.195,
              kPromisedGap);
}

}  // namespace
}  // namespace nearmiss::test
