#include "oracles/fit/repair.h"

#include <algorithm>
#include <utility>

#include "base/supervision.h"
#include "model/settings/cell_notes.h"
#include "oracles/api/envelope.h"
#include "oracles/fit/enclose.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/bounds.h"

namespace nearmiss::fit {
namespace {

constexpr int kRepairPoints = 20'000;
constexpr int kMostAddedSpheres = 6;
constexpr int kVolumeProbes = 60'000;
// A new sphere is a larger change than a new radius, so it must save this share of the added
// volume.
constexpr double kWorthASphere = 0.15;
// Metres. Far more than the rounding of a pose that is written as roll, pitch and yaw.
constexpr double kWritingError = 1e-9;

/// A repair, judged on sampled points.
struct Plan {
  std::vector<Shape> shapes;
  std::vector<double> growth = {};
  double volume = 0;  ///< That it adds, in probes.
};

class Planner {
 public:
  Planner(const SampledBody& body, const std::vector<Shape>& model, double level) : level_(level) {
    const ModelDistance distance(model);
    double furthest = 0;
    Eigen::AlignedBox3d extent;
    for (const Eigen::Vector3d& p : body.PointsToCover(kRepairPoints)) {
      const double beyond = distance.At(p) - level;
      if (beyond > 0) exposed_.push_back(p);
      furthest = std::max(furthest, beyond);
      extent.extend(p);
    }
    FitRandom random(4);
    for (int i = 0; i < kVolumeProbes && !exposed_.empty(); ++i) {
      Eigen::Vector3d p = extent.min().array() - 1.5 * furthest;
      for (int axis = 0; axis < 3; ++axis) {
        p[axis] += random.Next() * (extent.sizes()[axis] + 3 * furthest);
      }
      if (distance.At(p) > 0) probes_.push_back(p);
    }
  }

  /// The point that is furthest out goes to its nearest shape, and so on; then each shape gives
  /// back what the others have made needless.
  [[nodiscard]] Plan Grow(std::vector<Shape> shapes) const {
    ThrowIfCancelled();
    const Eigen::MatrixXd needs = Distances(shapes, exposed_).array() - level_;
    Eigen::VectorXd growth = Eigen::VectorXd::Zero(needs.rows());
    for (Eigen::Index step = 0; step < 10 * needs.rows() && needs.cols() > 0; ++step) {
      Eigen::Index point = 0;
      Eigen::Index shape = 0;
      if ((needs.colwise() - growth).colwise().minCoeff().maxCoeff(&point) <= 0) break;
      (needs.col(point) - growth).minCoeff(&shape);
      growth[shape] = needs(shape, point);
    }
    for (Eigen::Index shape = 0; shape < needs.rows(); ++shape) {
      const double was = std::exchange(growth[shape], 0);
      for (Eigen::Index point = 0; point < needs.cols() && was > 0; ++point) {
        if ((needs.col(point) - growth).minCoeff() > 0) {
          growth[shape] = std::min(needs(shape, point), was);
        }
      }
    }
    Plan plan{std::move(shapes), {growth.begin(), growth.end()}};
    const Eigen::MatrixXd gaps = Distances(plan.shapes, probes_).colwise() - growth;
    plan.volume = static_cast<double>((gaps.colwise().minCoeff().array() <= 0).count());
    return plan;
  }

  /// The best plan with one more sphere, around some of the points near one that is far out.
  [[nodiscard]] Plan WithSphere(const Plan& plan) const {
    Plan best{{}, {}, kInfinity};
    if (exposed_.empty()) return best;
    const Eigen::VectorXd beyond =
        Distances(plan.shapes, exposed_).colwise().minCoeff().array() - level_;
    Eigen::Index worst = 0;
    const double furthest = beyond.maxCoeff(&worst);
    for (const double depth : {0.1, 0.4}) {
      for (const double span : {0.7, 1.5, 3.0}) {
        std::vector<runtime::Ball> near;
        for (Eigen::Index i = 0; i < beyond.size(); ++i) {
          if (beyond[i] > depth * furthest &&
              (exposed_[i] - exposed_[worst]).norm() < span * furthest) {
            near.push_back({exposed_[i]});
          }
        }
        if (near.empty()) continue;
        const runtime::CapsuleBound bound = runtime::EnclosingCapsule(near);
        std::vector<Shape> shapes = plan.shapes;
        shapes.push_back(Grown(
            RoundShape((bound.center * 1e5).array().round() / 1e5, Eigen::Vector3d::Zero(), 0),
            bound.ball_radius + 1e-5));
        Plan tried = Grow(std::move(shapes));
        if (tried.volume < best.volume) best = std::move(tried);
      }
    }
    return best;
  }

 private:
  /// A row for each shape, and a column for each point.
  static Eigen::MatrixXd Distances(const std::vector<Shape>& shapes,
                                   const std::vector<Eigen::Vector3d>& points) {
    Eigen::MatrixXd distances(shapes.size(), points.size());
    for (Eigen::Index i = 0; i < distances.rows(); ++i) {
      const ShapeDistance shape(shapes[i]);
      for (Eigen::Index j = 0; j < distances.cols(); ++j) distances(i, j) = shape.At(points[j]);
    }
    return distances;
  }

  double level_;
  std::vector<Eigen::Vector3d> exposed_;
  std::vector<Eigen::Vector3d> probes_;  ///< Spread evenly over the space outside the model.
};

}  // namespace

Changes Repair(const SampledBody& body, const ProtrusionGauge& gauge, double level,
               std::vector<Shape>& model) {
  // A copy of the truth encloses it with nothing to spare. Once a mesh or a turn has been written
  // to a file, it is no exact copy any more.
  const bool is_written_exactly = std::ranges::all_of(model, [](const Shape& shape) {
    return !IsMesh(shape) && shape.X_BG.linear().isIdentity(0);
  });
  const double protrusion = gauge.Measure(model, {.goal = level}).upper;
  if (protrusion <= level - (is_written_exactly ? 0 : kWritingError))
    return {.protrusion = protrusion};
  level -= kSpareRoom;
  const Planner planner(body, model, level);
  Plan plan = planner.Grow(model);
  // Beside a piece that sticks out there may be a second, so a sphere that saves nothing alone may
  // still be the first of several that do.
  const bool has_hulls = std::ranges::any_of(model, IsMesh);
  Plan ahead = plan;
  double least = plan.volume;
  for (int added = 1; added <= kMostAddedSpheres && !has_hulls; ++added) {
    ahead = planner.WithSphere(ahead);
    if (ahead.shapes.empty()) break;
    const double charged = ahead.volume / std::pow(1 - kWorthASphere, added);
    if (charged < least) std::tie(plan, least) = std::pair(ahead, charged);
  }

  Changes changes{.added = static_cast<int>(plan.shapes.size() - model.size()),
                  .protrusion = level};
  for (std::size_t i = 0; i < plan.shapes.size(); ++i) {
    plan.shapes[i] = Grown(plan.shapes[i], plan.growth[i]);
  }
  const std::vector<double> more = GrowToEnclose(gauge, level, 60, plan.shapes);
  for (std::size_t i = 0; i < model.size(); ++i) {
    changes.grown += plan.growth[i] + more[i] > 0 ? 1 : 0;
    changes.greatest_growth = std::max(changes.greatest_growth, plan.growth[i] + more[i]);
  }
  model = std::move(plan.shapes);
  return changes;
}

}  // namespace nearmiss::fit
