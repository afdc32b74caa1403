#include "oracles/fit/fit.h"

#include <gtest/gtest.h>

#include "model/geometry/mesh.h"
#include "oracles/runtime/runtime_checker.h"
#include "tests/support/geometry.h"

namespace nearmiss::test {
namespace {

/// The model fitted to a mesh, and its signed distance from any point.
class Fitted {
 public:
  explicit Fitted(const Mesh& mesh, const FitSettings& settings = {})
      : cell_(Fit(mesh, settings)), checker_(cell_, false) {}

  [[nodiscard]] const std::vector<Shape>& shapes() const { return cell_.bodies[0].model; }
  double DistanceTo(const Eigen::Vector3d& p) {
    return checker_.PairDistance(std::vector<double>{p.x(), p.y(), p.z(), 0, 0, 0}, 0)[kNominal];
  }

 private:
  static Cell Fit(const Mesh& mesh, const FitSettings& settings) {
    Cell cell = TwoBodies({At(mesh)}, {At(Sphere{0})});
    cell.bodies[0].fitted = true;
    cell.bodies[0].model.clear();
    fit::FitModels(settings, cell);
    return cell;
  }

  Cell cell_;
  runtime::RuntimeChecker checker_;
};

void ExpectSurfaceEnclosed(const Mesh& mesh, Fitted& fitted) {
  Dice dice(1);
  const std::vector<Eigen::Vector3d>& p = mesh.data->vertices;
  for (const auto& [a, b, c] : mesh.data->triangles) {
    for (int probe = 0; probe < 12; ++probe) {
      const Eigen::Vector3d weights =
          probe < 3 ? Eigen::Vector3d::Unit(probe) : dice.Direction().cwiseAbs2().eval();
      ASSERT_LE(fitted.DistanceTo(weights[0] * p[a] + weights[1] * p[b] + weights[2] * p[c]), 0);
    }
  }
}

TEST(Fit, EnclosesASolidThroughoutAndFollowsItsNotches) {
  const std::vector cross = {At(Box{{3, 0.6, 0.6}}), At(Box{{0.5, 3, 0.5}}),
                             At(Box{{0.4, 0.4, 3}})};
  const Mesh mesh = MeshOfBoxes(cross);
  Fitted fitted(mesh);
  EXPECT_LE(fitted.shapes().size(), 16);
  ExpectSurfaceEnclosed(mesh, fitted);
  Dice dice(2);
  for (int probe = 0; probe < 1500; ++probe) {
    ASSERT_LE(fitted.DistanceTo(
                  dice.Point(0.5).cwiseProduct(std::get<Box>(cross[probe % 3].geometry).size)),
              0);
  }
  EXPECT_GT(fitted.DistanceTo({0.8, 0.8, 0}), 0.2);  // Inside the one hull around it all.
}

TEST(Fit, EnclosesTheInsideOfABallThatIsCutManyWays) {
  std::vector<Shape> spikes = {At(Box{{2, 2, 2}})};
  Dice dice(3);
  for (int spike = 0; spike < 12; ++spike)
    spikes.push_back(At(Box{{0.1, 0.1, 4}}, dice.Point(0.3), dice.Point(3)));
  Fitted fitted(MeshOfBoxes(spikes), {.max_shapes = 24, .least_gain = 0});
  for (int probe = 0; probe < 3000; ++probe) ASSERT_LE(fitted.DistanceTo(dice.Point(1)), 0);
}

TEST(Fit, EnclosesOpenFlatAndDegenerateMeshes) {
  Dice dice(4);
  std::vector<Eigen::Vector3d> soup(90);
  for (Eigen::Vector3d& p : soup) p = dice.Point(1);
  for (const Mesh& mesh :
       {MeshOfTriangles(soup), MeshOfTriangles({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}),
        MeshOfTriangles({{0, 0, 0}, {1, 1, 1}, {2, 2, 2}}),
        MeshOfTriangles({{1, 2, 3}, {1, 2, 3}, {1, 2, 3}})}) {
    Fitted fitted(mesh);
    ExpectSurfaceEnclosed(mesh, fitted);
    EXPECT_GT(fitted.DistanceTo({5, 5, 5}), 3);
  }
}

TEST(Fit, LeavesAChamberEmpty) {
  Mesh chamber = MeshCube(2);
  chamber.solid = false;
  Fitted fitted(chamber);
  ExpectSurfaceEnclosed(chamber, fitted);
  EXPECT_NEAR(fitted.DistanceTo({0, 0, 0}), 1, 1e-3);
}

TEST(Fit, GivesABoomACapsuleAndABallASphere) {
  const Fitted boom(Mesh{Triangles(Cylinder{0.1, 5}, 1e-4), ""});
  ASSERT_EQ(boom.shapes().size(), 1);
  EXPECT_NEAR(std::get<Capsule>(boom.shapes()[0].geometry).radius, 0.1, 1e-4);

  Dice dice(5);
  std::vector<Eigen::Vector3d> points(3000);
  for (Eigen::Vector3d& p : points) p = dice.Direction();
  const Fitted ball(MeshOfTriangles(points), {.max_shapes = 1});
  EXPECT_NEAR(std::get<Sphere>(ball.shapes().at(0).geometry).radius, 1, 0.01);
}

}  // namespace
}  // namespace nearmiss::test
