#include "oracles/fit/protrusion.h"

#include <gtest/gtest.h>

#include <numbers>

#include "model/geometry/mesh.h"
#include "oracles/fit/fit.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

constexpr double kPromised = 1e-4;

fit::Protrusion ProtrusionOf(const std::vector<Shape>& truth, const std::vector<Shape>& model,
                             const fit::ProtrusionQuestion& question = {}) {
  return fit::ProtrusionGauge(truth).Measure(model, question);
}

void ExpectProtrusion(const std::vector<Shape>& truth, const std::vector<Shape>& model,
                      double expected) {
  const Shape skew = At(Sphere{0}, {0.3, -2, 0.7}, {0.4, -1.1, 2.3});
  for (const bool is_skewed : {false, true}) {
    std::array shapes = {truth, model};
    for (std::vector<Shape>& list : shapes) {
      for (Shape& shape : list) shape.X_BG = is_skewed ? skew.X_BG * shape.X_BG : shape.X_BG;
    }
    const fit::Protrusion found = ProtrusionOf(shapes[0], shapes[1]);
    EXPECT_TRUE(found.tight);
    EXPECT_GE(found.upper, expected) << is_skewed;
    EXPECT_LE(found.upper, expected + kPromised) << is_skewed;
  }
}

std::vector<Shape> SpheresAtCorners(double half, double radius) {
  std::vector<Shape> spheres;
  spheres.reserve(8);
  for (int i = 0; i < 8; ++i) {
    const Eigen::Array3i corner(i % 2, i / 2 % 2, i / 4);
    spheres.push_back(At(Sphere{radius}, half * (2 * corner - 1).cast<double>()));
  }
  return spheres;
}

/// Six slabs that line a cube of side 1, and stand 0.01 proud of it.
std::vector<Shape> Lining(double thickness) {
  std::vector<Shape> slabs;
  for (int face = 0; face < 6; ++face) {
    Eigen::Vector3d size = Eigen::Vector3d::Constant(1.02);
    size[face / 2] = thickness + 0.01;
    const double offset = (face % 2 == 0 ? 1 : -1) * (0.51 - size[face / 2] / 2);
    slabs.push_back(At(Box{size}, offset * Eigen::Vector3d::Unit(face / 2)));
  }
  return slabs;
}

TEST(Protrusion, OfOneShapeFromAnother) {
  ExpectProtrusion({At(Box{{0.2, 0.4, 0.4}})}, {At(Sphere{0.25})}, 0.05);
  ExpectProtrusion({At(Box{{0.2, 0.4, 0.4}})}, {At(Sphere{0.35})}, -0.05);
  ExpectProtrusion({At(Sphere{0.1}, {0.03, 0.04, 0})}, {At(Sphere{0.12})}, 0.03);
  ExpectProtrusion({At(Sphere{0.1})}, {At(Box{{0.3, 0.26, 0.4}})}, -0.03);
  ExpectProtrusion({At(Capsule{0.1, 1})}, {At(Cylinder{0.2, 1.1})}, 0.05);
  ExpectProtrusion({At(Cylinder{0.3, 1})}, {At(Capsule{0.3, 0.2})}, 0.2);
  ExpectProtrusion({At(Cylinder{0.3, 1})}, {At(Cylinder{0.27, 0.92})}, 0.05);
  ExpectProtrusion({At(MeshCube(1))}, {At(MeshCube(0.8))}, 0.1 * std::sqrt(3));
  ExpectProtrusion({At(MeshCube(1))}, {At(MeshCube(1.2))}, -0.1);
}

TEST(Protrusion, OfATriangleWhoseCornersAreAllCovered) {
  const std::vector<Eigen::Vector3d> corners = {{0, 0, 0}, {0.6, 0, 0}, {0.3, 0.4, 0}};
  // Its circumradius is abc / 4A.
  ExpectProtrusion(
      {At(MeshOfTriangles(corners))},
      {At(Sphere{0.2}, corners[0]), At(Sphere{0.2}, corners[1]), At(Sphere{0.2}, corners[2])},
      0.6 * 0.5 * 0.5 / (4 * 0.12) - 0.2);
}

TEST(Protrusion, OfABoomBetweenTheSpheresOfARow) {
  std::vector<Shape> row;
  for (int i = -5; i <= 5; ++i) row.push_back(At(Sphere{0.11}, {0, 0, 0.12 * i}));
  ExpectProtrusion({At(Cylinder{0.1, 1.2})}, row, std::hypot(0.1, 0.06) - 0.11);
  ExpectProtrusion({At(Capsule{0.1, 1.2})}, row, std::hypot(0.1, 0.06) - 0.11);
}

TEST(Protrusion, OfAHollowWithinACoveredSurface) {
  // The faces' centres are 0.707 from the corners, and the cube's own is 0.866.
  const std::vector<Shape> spheres = SpheresAtCorners(0.5, 0.75);
  ExpectProtrusion({At(MeshCube(1))}, spheres, std::sqrt(0.75) - 0.75);
  ExpectProtrusion({At(Sphere{0.5})}, spheres, std::sqrt(0.75) - 0.75);
  ExpectProtrusion({At(Box{{1, 1, 1}})}, Lining(0.2), 0.3);
  ExpectProtrusion({At(Box{{1, 1, 1}})}, Lining(0.4997), 0.0003);

  Mesh chamber = MeshCube(1);
  chamber.solid = false;
  ExpectProtrusion({At(chamber)}, spheres, std::sqrt(0.5) - 0.75);
  ExpectProtrusion({At(chamber)}, Lining(0.2), -0.01);
}

TEST(Protrusion, TakesNoHollowOutsideTheSolidForOne) {
  // A ring of four bars, in one mesh: the model's distance peaks in the hole, where no truth is.
  std::vector<Shape> bars;
  std::vector<Shape> model;
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector3d rpy(0, 0, i * std::numbers::pi / 2);
    const Eigen::Vector3d xyz = 0.45 * Eigen::Vector3d(std::cos(rpy.z()), std::sin(rpy.z()), 0);
    bars.push_back(At(Box{{0.1, 1, 0.3}}, xyz, rpy));
    model.push_back(
        At(Box{{0.12, 0.6, 0.32}},
           xyz + Eigen::AngleAxisd(rpy.z(), Eigen::Vector3d::UnitZ()) * Eigen::Vector3d(0, 0.21, 0),
           rpy));
    model.push_back(
        At(Box{{0.12, 0.6, 0.32}},
           xyz - Eigen::AngleAxisd(rpy.z(), Eigen::Vector3d::UnitZ()) * Eigen::Vector3d(0, 0.21, 0),
           rpy));
  }
  ExpectProtrusion({At(MeshOfBoxes(bars))}, model, -0.01);
}

TEST(Protrusion, OfASeamIsSettledOnEitherSideOfTheGoal) {
  for (const double gap : {-4e-6, 4e-6}) {
    const Box half{{0.6 - gap, 1.1, 1.1}};
    const fit::Protrusion found =
        ProtrusionOf({At(MeshCube(1))}, {At(half, {0.3, 0, 0}), At(half, {-0.3, 0, 0})},
                     {.goal = 0, .patches = 5000});
    EXPECT_TRUE(found.tight);
    EXPECT_GE(found.upper, gap / 2);
    EXPECT_EQ(found.upper <= 0, gap < 0);
  }
}

TEST(Protrusion, FromItsOwnCopyOrHullIsExactlyZero) {
  const Shape notched =
      At(MeshOfBoxes({At(Box{{1, 0.2, 0.2}}), At(Box{{0.2, 1, 0.2}})}), {1, 2, 3}, {1, 2, 3});
  for (const Shape& shape :
       {At(Sphere{0.1}), At(Cylinder{0.1, 2}, {1, 0, 0}, {1, 1, 0}), notched}) {
    Cell cell = TwoBodies({shape}, {shape});
    fit::TakeHulls(cell);
    EXPECT_EQ(ProtrusionOf({shape}, cell.bodies[0].model).upper, 0);
  }
}

TEST(Protrusion, FromAHullWithoutVolume) {
  const Mesh bent =
      MeshOfTriangles({{0, 0, 0}, {1, 0, 0}, {0.1, 0.1, 0}, {0, 0, 0}, {0.1, 0.1, 0}, {0, 1, 0}});
  ExpectProtrusion({At(Sphere{0.01}, {0.4, 0.4, 0.1})}, {At(bent)}, 0.11);
  ExpectProtrusion({At(Sphere{0.01}, {0.5, 0.2, 0})},
                   {At(MeshOfTriangles({{0, 0, 0}, {1, 0, 0}, {0.2, 0, 0}}))}, 0.21);
}

TEST(Protrusion, StaysABoundWhenTheBudgetRunsOut) {
  const fit::Protrusion found =
      ProtrusionOf({At(MeshCube(1))}, SpheresAtCorners(0.5, 0.75), {.patches = 3});
  EXPECT_FALSE(found.tight);
  EXPECT_GE(found.upper, std::sqrt(0.75) - 0.75);
}

Shape RandomShape(Dice& dice, double size, double spread) {
  const auto length = [&] { return size * dice.Between(0.4, 1); };
  std::vector<Eigen::Vector3d> cloud(18);
  for (Eigen::Vector3d& p : cloud) p = dice.Point(size);
  const std::array<Geometry, 5> kinds = {
      Sphere{length()}, Capsule{length() / 2, 2 * length()}, Cylinder{length(), 2 * length()},
      Box{{2 * length(), 2 * length(), 2 * length()}}, MeshOfTriangles(cloud)};
  return At(kinds[dice.Below(5)], dice.Point(spread), dice.Point(3));
}

/// A point of the shape, on its surface as often as not.
Eigen::Vector3d RandomPointOf(const Shape& shape, Dice& dice) {
  const double depth = std::min(dice.Between(0, 2), 1.0);
  const double along = std::clamp(dice.Between(-0.7, 0.7), -0.5, 0.5);
  const auto within = Overloaded{
      [&](const Sphere& s) -> Eigen::Vector3d { return depth * s.radius * dice.Direction(); },
      [&](const Capsule& c) -> Eigen::Vector3d {
        return depth * c.radius * dice.Direction() + Eigen::Vector3d(0, 0, along * c.length);
      },
      [&](const Cylinder& c) -> Eigen::Vector3d {
        const double angle = dice.Between(0, 7);
        return {depth * c.radius * std::cos(angle), depth * c.radius * std::sin(angle),
                along * c.length};
      },
      [&](const Box& b) -> Eigen::Vector3d {
        return dice.Point(0.7).cwiseMax(-0.5).cwiseMin(0.5).cwiseProduct(b.size);
      },
      [&](const Mesh& mesh) -> Eigen::Vector3d {
        const auto& [a, b, c] = mesh.data->triangles[dice.Below(6)];
        const Eigen::Vector3d w = dice.Direction().cwiseAbs2();
        const std::vector<Eigen::Vector3d>& p = mesh.data->vertices;
        return w[0] * p[a] + w[1] * p[b] + w[2] * p[c];
      }};
  return shape.X_BG * std::visit(within, shape.geometry);
}

// The runtime checker measures each point: it shares no code with the bound.
TEST(Protrusion, IsNeverBelowASampledPointAndIsAttained) {
  Dice dice(7);
  int enclosed = 0;
  constexpr int kCases = 120;
  for (int trial = 0; trial < kCases; ++trial) {
    const std::vector<Shape> truth = {RandomShape(dice, 0.06, 0.02), RandomShape(dice, 0.04, 0.04)};
    std::vector<Shape> model(2 + dice.Below(14));
    const double size = dice.Between(0.05, 0.16);
    for (Shape& shape : model) shape = RandomShape(dice, size, 0.07);
    Cell cell = TwoBodies(model, {At(Sphere{0})});
    fit::TakeHulls(cell);
    runtime::RuntimeChecker checker(cell, false);
    const auto measure = [&](const Eigen::Vector3d& p) {
      return checker.PairDistance(std::vector{p.x(), p.y(), p.z(), 0.0, 0.0, 0.0}, 0)[kNominal];
    };
    const fit::Protrusion found = ProtrusionOf(truth, model);
    ASSERT_TRUE(found.tight) << trial;
    ASSERT_NEAR(measure(found.p_B), found.upper, kPromised) << trial;
    for (int probe = 0; probe < 600; ++probe) {
      ASSERT_LE(measure(RandomPointOf(truth[probe % 2], dice)), found.upper) << trial;
    }
    enclosed += found.upper < 0 ? 1 : 0;
  }
  EXPECT_GT(enclosed, 15);
  EXPECT_LT(enclosed, kCases - 15);
}

}  // namespace
}  // namespace nearmiss::test
