#include "harness/judge/fix_trial.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/supervision.h"
#include "oracles/exact/exact_cell.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/runtime_checker.h"

namespace nearmiss {
namespace {

// Of a body's truth. The growth is an estimate, which no verdict rests on.
constexpr std::size_t kGrowthPoints = 4000;
constexpr int kMostAddedSpheres = 24;
constexpr double kMostGrowth =
    0.5;  // Of a shape's radius. Beyond it, a new sphere takes less room.

/// Whether the runtime checker sees the body as the checker under test does.
bool CanStandIn(const PreparedCell& prepared, const Body& body) {
  return !prepared.HasShapesOfItsOwn(body) && !body.model.empty() &&
         (prepared.campaign.checker.kind->meshes == MeshUse::kSolidHull ||
          std::ranges::none_of(body.model, IsMesh));
}

struct Ball {
  Eigen::Vector3d center;
  double radius;
  double beyond;  ///< How far it stands out of the model.
};

/// Balls spread over the truth, of those that stand out of the model.
std::vector<Ball> ExposedBalls(const exact::Solid& truth, const fit::ModelDistance& distance) {
  const std::vector<exact::Element>& elements = truth.tree.elements;
  const int cuts = std::max(1, static_cast<int>(std::sqrt(kGrowthPoints / elements.size())));
  std::vector<Ball> balls;
  for (std::size_t i = 0; i < elements.size(); i += 1 + 3 * elements.size() / kGrowthPoints) {
    ThrowIfCancelled();
    const auto& [a, b, c] = elements[i].core;
    for (int u = 0; u <= cuts; ++u) {
      for (int v = 0; u + v <= cuts; ++v) {
        const Eigen::Vector3d p = a + ((b - a) * u + (c - a) * v) / cuts;
        const double beyond = distance.At(p) + elements[i].radius;
        if (beyond >= kLeastProtrusion) balls.push_back({p, elements[i].radius, beyond});
      }
    }
  }
  return balls;
}

/// A sphere around the exposed balls near one of them. It takes those that it holds off the list.
Shape SphereAround(const Ball& seed, std::vector<Ball>& balls) {
  Eigen::AlignedBox3d extent;
  for (const Ball& ball : balls) {
    if ((ball.center - seed.center).norm() <= seed.beyond) extent.extend(ball.center);
  }
  const Eigen::Vector3d center = extent.center();
  const auto reach = [&](const Ball& ball) { return (ball.center - center).norm() + ball.radius; };
  double radius = kLeastProtrusion;
  for (const Ball& ball : balls) {
    if ((ball.center - seed.center).norm() <= seed.beyond) radius = std::max(radius, reach(ball));
  }
  std::erase_if(balls, [&](const Ball& ball) { return reach(ball) <= radius; });
  return {Sphere{radius}, Eigen::Isometry3d(Eigen::Translation3d(center))};
}

/// A quick likeness of `fit --repair`: what sticks far out gets spheres of its own, and each shape
/// grows to reach the rest that is nearest to it. Empty if nothing stands out.
std::vector<Shape> EnlargedModel(const exact::Solid& truth, std::vector<Shape> model) {
  const fit::ModelDistance distance(model);
  std::vector<Ball> balls = ExposedBalls(truth, distance);
  if (balls.empty()) return {};
  std::vector<double> growth(model.size());
  for (int added = 0; added < kMostAddedSpheres && !balls.empty(); ++added) {
    const Ball worst = std::ranges::max(balls, {}, &Ball::beyond);
    const int nearest = distance.Nearest(worst.center).second;
    const double thickness = -distance.shapes()[nearest].At(model[nearest].X_BG.translation());
    if (thickness <= 0 || worst.beyond <= kMostGrowth * thickness) break;
    model.push_back(SphereAround(worst, balls));
  }
  for (const Ball& ball : balls) {
    double& amount = growth[distance.Nearest(ball.center).second];
    amount = std::max(amount, ball.beyond);
  }
  for (std::size_t i = 0; i < growth.size(); ++i) model[i] = fit::Grown(model[i], growth[i]);
  return model;
}

}  // namespace

FixTrial::FixTrial(const PreparedCell& prepared) {
  const Cell& given = prepared.campaign.cell;
  Cell cell = given;
  std::vector<int> copies(given.bodies.size(), kNone);
  for (std::size_t index = 0; index < copies.size(); ++index) {
    Body body = given.bodies[index];
    if (!CanStandIn(prepared, body)) {
      cell.bodies[index].model.clear();
    } else if (!body.fitted && body.model != body.truth && prepared.truth->solids[index]) {
      body.model = EnlargedModel(*prepared.truth->solids[index], body.model);
      if (body.model.empty()) continue;
      copies[index] = static_cast<int>(cell.bodies.size());
      cell.bodies.push_back(std::move(body));
    }
  }

  std::map<std::array<int, 2>, Change> by_bodies;
  for (int index = 0; index < std::ssize(given.pairs); ++index) {
    const Pair& pair = given.pairs[index];
    if (cell.bodies[pair.a].model.empty() || cell.bodies[pair.b].model.empty()) continue;
    if (pair.excluded) {
      by_bodies.insert({{pair.a, pair.b}, {index, kNone}});
      continue;
    }
    if (copies[pair.a] != kNone) by_bodies.insert({{pair.b, copies[pair.a]}, {index, pair.a}});
    if (copies[pair.b] != kNone) by_bodies.insert({{pair.a, copies[pair.b]}, {index, pair.b}});
  }
  if (by_bodies.empty()) return;
  cell.pairs.clear();
  for (const auto& [bodies, change] : by_bodies) {
    const Pair& pair = given.pairs[change.pair];
    cell.pairs.push_back(
        {bodies[0], bodies[1], false, pair.margin, pair.clearance, pair.deflection});
    changes_.push_back(change);
  }
  checker_ = std::make_unique<runtime::RuntimeChecker>(cell, prepared.campaign.checker.envelope);
}

void FixTrial::Check(const JudgedUnit& unit, const std::vector<std::size_t>& samples) {
  checker_->Check({unit.ValuesOf(samples), unit.joints}, 0, answers_);
}

void FixTrial::CountNewAlarms(const JudgedUnit& unit, Diagnosis& diagnosis) {
  if (!checker_) return;
  std::vector<std::size_t> quiet;
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Outcome outcome = unit.OutcomeAt(i, kNominal);
    if (outcome == Outcome::kTrueNegative) quiet.push_back(i);
    if (outcome == Outcome::kTrueNegative || outcome == Outcome::kFalsePositive) ++diagnosis.tried;
  }
  const auto count_of = [&](const Change& change) -> std::int64_t& {
    return change.enlarged == kNone ? diagnosis.alarms_if_checked[change.pair]
                                    : diagnosis.alarms_if_enlarged[change.enlarged];
  };
  for (const Change& change : changes_) count_of(change);
  Check(unit, quiet);
  for (std::size_t row = 0; row < quiet.size(); ++row) {
    std::set<std::int64_t*> counts;
    answers_.ForEachFlagged(row, kNominal,
                            [&](int pair) { counts.insert(&count_of(changes_[pair])); });
    for (std::int64_t* count : counts) ++*count;
  }
}

void FixTrial::CountRemovedMisses(const JudgedUnit& unit, Diagnosis& diagnosis) {
  if (!checker_) return;
  std::vector<std::size_t> samples;
  for (const Miss& miss : unit.misses) {
    if (miss.cause == Cause::kModel && (samples.empty() || samples.back() != miss.sample))
      samples.push_back(miss.sample);
  }
  Check(unit, samples);
  for (const Miss& miss : unit.misses) {
    if (miss.cause != Cause::kModel) continue;
    const std::size_t row = std::ranges::lower_bound(samples, miss.sample) - samples.begin();
    answers_.ForEachFlagged(row, miss.envelope, [&](int pair) {
      const Change& change = changes_[pair];
      if (change.pair == miss.pair) ++diagnosis.removed_if_enlarged[{miss.pair, change.enlarged}];
    });
  }
}

}  // namespace nearmiss
