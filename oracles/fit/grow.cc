#include "oracles/fit/grow.h"

#include <cmath>
#include <stdexcept>

#include "oracles/exact/cgal/convex_hull.h"
#include "oracles/fit/shape_distance.h"

namespace nearmiss::fit {
namespace {

// Metres. Growth comes in whole steps, which keeps the written figures short.
constexpr double kGrowthSteps = 1e5;
// A shape that must grow does so by this much more, which saves many rounds at little cost.
constexpr double kOvergrowth = 2 * kProtrusionTolerance;

double RoundedUp(double length) { return std::ceil(length * kGrowthSteps - 1e-6) / kGrowthSteps; }

Mesh GrownHull(const Mesh& mesh, double amount) {
  // The hull's sum with an icosahedron around the ball.
  const double golden = (1 + std::sqrt(5.0)) / 2;
  const double scale = 1.001 * amount * std::sqrt(3.0) / (golden * golden);
  std::vector<Eigen::Vector3d> points;
  for (const Eigen::Vector3d& p : exact::HullVertices(mesh.data->vertices)) {
    for (int i = 0; i < 12; ++i) {
      Eigen::Vector3d corner = Eigen::Vector3d::Zero();
      corner[i % 3] = i / 3 % 2 == 0 ? 1 : -1;
      corner[(i + 1) % 3] = i / 6 == 0 ? golden : -golden;
      points.emplace_back(p + scale * corner);
    }
  }
  return {std::make_shared<TriangleMesh>(exact::ConvexHull(points).value()), mesh.source};
}

}  // namespace

Shape Grown(const Shape& shape, double amount) {
  if (amount <= 0) return shape;
  const auto grow = Overloaded{
      [&](const Sphere& s) -> Geometry { return Sphere{RoundedUp(s.radius + amount)}; },
      [&](const Capsule& c) -> Geometry {
        return Capsule{RoundedUp(c.radius + amount), c.length};
      },
      [&](const Cylinder& c) -> Geometry {
        return Cylinder{RoundedUp(c.radius + amount), RoundedUp(c.length + 2 * amount)};
      },
      [&](const Box& box) -> Geometry {
        return Box{box.size.unaryExpr([&](double side) { return RoundedUp(side + 2 * amount); })};
      },
      [&](const Mesh& mesh) -> Geometry { return GrownHull(mesh, amount); }};
  return {std::visit(grow, shape.geometry), shape.X_BG};
}

std::vector<double> GrowToEnclose(const ProtrusionGauge& gauge, double level, int single_rounds,
                                  std::vector<Shape>& model) {
  const std::vector<Shape> before = model;
  std::vector<double> growth(model.size());
  const auto grow = [&](std::size_t shape, double amount) {
    model[shape] = Grown(before[shape], growth[shape] += amount);
  };
  for (int round = 0; round < single_rounds + 5; ++round) {
    const Protrusion found = gauge.Measure(model, {.goal = level});
    if (found.upper <= level) return growth;
    const double amount = found.upper - level + kOvergrowth;
    if (round < single_rounds && found.tight) {
      grow(ModelDistance(model).Nearest(found.p_B).second, amount);
    } else {
      for (std::size_t shape = 0; shape < model.size(); ++shape) grow(shape, amount);
    }
  }
  throw std::runtime_error("a fitted model could not be proven to enclose its body");
}

}  // namespace nearmiss::fit
