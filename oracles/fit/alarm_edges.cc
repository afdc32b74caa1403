#include "oracles/fit/alarm_edges.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss::fit {
namespace {

constexpr std::size_t kSamplesPerEdgeBatch = 512;
// Of the reach. No change of a model is likely to end a deeper alarm, or to bridge a wider gap.
constexpr double kDeepestEdge = 0.4;
constexpr double kWidestEdge = 0.75;
constexpr std::size_t kMostBallsOfAnEdge = 3;

struct EdgeBatch {
  std::vector<std::pair<int, AlarmEdge>> edges;  ///< Each with its body.
  int quiet = 0;                                 ///< Samples without an alarm.
};

class EdgeFinder {
 public:
  EdgeFinder(const Cell& cell, double reach) : cell_(cell), reach_(reach) {
    for (const Body& body : cell.bodies) models_.emplace_back(body.model);
  }

  /// `checker` flags the pairs that are within the widest edge of an alarm.
  EdgeBatch Find(runtime::RuntimeChecker& checker, Configurations samples) const {
    EdgeBatch batch;
    CheckerAnswers answers;
    checker.Check(samples, 0, answers);
    std::vector<runtime::Contact> contacts;  // Their distances are beyond the margins.
    std::vector<Eigen::Isometry3d> X_WL;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      contacts.clear();
      double least = kInfinity;
      answers.ForEachFlagged(i, kNominal, [&](int pair) {
        if (least < -kDeepestEdge * reach_) return;
        const std::optional<runtime::Contact> contact = checker.Measure(samples[i], pair);
        if (!contact) return;
        least =
            std::min(least, contacts.emplace_back(*contact).distance -= cell_.pairs[pair].margin);
      });
      batch.quiet += least > 0 ? 1 : 0;
      if (contacts.empty() || least < -kDeepestEdge * reach_) continue;
      exact::PlaceLinks(cell_, samples[i], X_WL);
      AddEdges(contacts, X_WL, batch);
    }
    return batch;
  }

 private:
  /// Each with how far it is from raising an alarm.
  using NearBalls = std::vector<std::pair<double, AlarmEdge::Ball>>;

  void AddEdges(const std::vector<runtime::Contact>& contacts,
                const std::vector<Eigen::Isometry3d>& X_WL, EdgeBatch& batch) const {
    std::map<int, NearBalls> near;
    for (const runtime::Contact& contact : contacts) {
      for (const int body : {cell_.pairs[contact.pair].a, cell_.pairs[contact.pair].b}) {
        const auto alarms_anyway = [&](const runtime::Contact& other) {
          const Pair& pair = cell_.pairs[other.pair];
          return other.distance <= 0 && pair.a != body && pair.b != body;
        };
        if (cell_.bodies[body].fitted && std::ranges::none_of(contacts, alarms_anyway))
          AddBalls(body, contact, X_WL, near[body]);
      }
    }
    for (auto& [body, balls] : near) {
      if (balls.empty()) continue;
      std::ranges::stable_sort(balls, {}, &NearBalls::value_type::first);
      AlarmEdge& edge = batch.edges.emplace_back(body, AlarmEdge()).second;
      for (std::size_t i = 0; i < std::min(balls.size(), kMostBallsOfAnEdge); ++i)
        edge.balls.push_back(balls[i].second);
    }
  }

  /// Adds the other body's spheres. If another shape is nearest, a ball behind the contact stands
  /// for it.
  void AddBalls(int body, const runtime::Contact& contact,
                const std::vector<Eigen::Isometry3d>& X_WL, NearBalls& balls) const {
    const Pair& pair = cell_.pairs[contact.pair];
    const bool is_a = body == pair.a;
    const int other = is_a ? pair.b : pair.a;
    const std::vector<Shape>& shapes = cell_.bodies[other].model;
    const Eigen::Isometry3d X_BO =
        X_WL[cell_.bodies[body].link].inverse() * X_WL[cell_.bodies[other].link];
    const auto add = [&](const Eigen::Vector3d& p_O, double radius) {
      const AlarmEdge::Ball ball{X_BO * p_O, radius + pair.margin};
      const double gap = models_[body].At(ball.p_B) - ball.radius;
      if (gap < kWidestEdge * reach_) balls.emplace_back(gap, ball);
    };
    for (const Shape& shape : shapes) {
      if (const auto* sphere = std::get_if<Sphere>(&shape.geometry))
        add(shape.X_BG.translation(), sphere->radius);
    }
    const Eigen::Vector3d& p_O = is_a ? contact.p_BPB : contact.p_APA;
    const std::vector<ShapeDistance>& distances = models_[other].shapes();
    const auto touched = std::ranges::min_element(
        distances, {}, [&](const ShapeDistance& shape) { return std::abs(shape.At(p_O)); });
    const Geometry& geometry = shapes[touched - distances.begin()].geometry;
    if (std::holds_alternative<Sphere>(geometry)) return;
    const auto* capsule = std::get_if<Capsule>(&geometry);
    const double radius =
        capsule != nullptr ? capsule->radius : std::min(0.3 * touched->extent(), 10 * reach_);
    add(p_O + radius * (is_a ? contact.n_B : -contact.n_A), radius);
  }

  const Cell& cell_;
  double reach_;
  std::vector<ModelDistance> models_;
};

}  // namespace

AlarmEdges FindAlarmEdges(const Cell& cell, Configurations samples, double reach) {
  Cell widened = cell;
  for (Pair& pair : widened.pairs) pair.margin += kWidestEdge * reach;
  const runtime::RuntimeChecker checker(widened, false);
  PerThread<runtime::RuntimeChecker> checkers;
  const EdgeFinder finder(cell, reach);
  std::vector<EdgeBatch> batches((samples.size() + kSamplesPerEdgeBatch - 1) /
                                 kSamplesPerEdgeBatch);
  ParallelFor(batches.size(), [&](std::size_t number) {
    ThrowIfCancelled();
    const std::size_t first = number * kSamplesPerEdgeBatch;
    const std::size_t size = std::min(kSamplesPerEdgeBatch, samples.size() - first);
    batches[number] = finder.Find(
        checkers.Local(checker),
        {samples.values.subspan(first * samples.joints, size * samples.joints), samples.joints});
  });

  // A draft may alarm nearly always, and its few edges must not then outweigh all other costs.
  double quiet = 0;
  for (const EdgeBatch& batch : batches) quiet += batch.quiet;
  quiet = std::max(quiet, 0.1 * static_cast<double>(samples.size()));
  AlarmEdges edges(cell.bodies.size());
  for (EdgeBatch& batch : batches) {
    for (auto& [body, edge] : batch.edges)
      edges[body].emplace_back(std::move(edge)).share = 1 / quiet;
  }
  return edges;
}

}  // namespace nearmiss::fit
