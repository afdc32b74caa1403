#include "oracles/fit/round_fit.h"

#include <algorithm>

#include "base/supervision.h"
#include "base/transformed.h"
#include "oracles/fit/enclose.h"
#include "oracles/fit/grow.h"
#include "oracles/fit/shape_distance.h"
#include "oracles/runtime/bounds.h"

namespace nearmiss::fit {
namespace {

constexpr int kCoverPoints = 1200;
constexpr int kMostCoverPoints = 12'000;
constexpr int kTrialsPerCandidate = 4;
constexpr int kFinalSwaps = 30;
constexpr int kSingleGrowths = 10;
constexpr std::size_t kRepricedNeighbours = 2;
constexpr double kOutsideTolerance = 3e-4;  // Of the body's radius.
// Of the tolerance. The rest is for the last growth, and for what lies between cost points.
constexpr double kFreeShare = 0.7;

std::vector<Shape> ShapesOf(const Rounds& rounds) {
  const auto tidy = [](double value) { return std::round(value * 1e5) / 1e5 + 0.0; };
  std::vector<Shape> shapes;
  for (Eigen::Index i = 0; i < rounds.cols(); ++i) {
    const Eigen::Matrix<double, 7, 1> round = rounds.col(i).unaryExpr(tidy);
    shapes.push_back(RoundShape(round.head<3>(), round.tail<3>(), std::max(round[3], 1e-5)));
  }
  return shapes;
}

}  // namespace

RoundFit::RoundFit(const SampledBody& body, const ProtrusionGauge& gauge,
                   std::vector<CostPoint> cost_points, bool capsules,
                   std::optional<double> tolerance)
    : body_(body),
      gauge_(gauge),
      cost_points_(std::move(cost_points)),
      capsules_(capsules),
      tolerance_(tolerance) {
  int count = kCoverPoints;
  if (tolerance) {
    count = static_cast<int>(std::clamp<double>(body.area() / (*tolerance * *tolerance),
                                                kCoverPoints, kMostCoverPoints));
    // An excess of the whole tolerance at one guard in a hundred outweighs all else.
    double pressure = 1e-9;
    for (const CostPoint& cost_point : cost_points_) pressure += cost_point.linear;
    hinge_ = 2000 * pressure / (*tolerance * count);
    for (const auto& [p, gap] : body.PointsAround(count, *tolerance)) {
      cost_points_.push_back(
          {.p_B = p, .gap = gap, .square = hinge_, .free = kFreeShare * *tolerance});
    }
  }
  points_ = body.PointsToCover(count);
  cover_.emplace(points_, cost_points_, std::max(body.radius(), 1e-6), capsules);
  Candidate first{Around(points_), 0};
  first.cost = cover_->Optimise(first.rounds, false);
  candidates_.push_back(std::move(first));
}

Eigen::Matrix<double, 7, 1> RoundFit::Around(const std::vector<Eigen::Vector3d>& points) {
  const auto balls = Transformed(points, [](const Eigen::Vector3d& p) { return runtime::Ball{p}; });
  const runtime::CapsuleBound bound = runtime::EnclosingCapsule(balls);
  Eigen::Matrix<double, 7, 1> round;
  round << bound.center, bound.ball_radius, Eigen::Vector3d::Zero();
  // A capsule of no length could never get one.
  if (capsules_)
    round.tail<4>() << bound.radius, bound.half + 0.1 * bound.radius * random_.Direction();
  return round;
}

/// Each new shape either shares the points of one that has a high cost, or takes over a corner
/// that holds such a one out.
Rounds RoundFit::WithMore(Rounds rounds, int more) {
  const std::vector<RoundCover::Load> loads = cover_->Loads(rounds);
  std::vector<double> weights = Transformed(loads, [](const RoundCover::Load& load) {
    return load.points.empty() ? 0 : load.pressure * load.pressure + 1e-300;
  });
  for (int added = 0; added < more; ++added) {
    const auto chosen = static_cast<Eigen::Index>(random_.Weighted(weights));
    const RoundCover::Load& load = loads[chosen];
    weights[chosen] /= 100;
    rounds.conservativeResize(Eigen::NoChange, rounds.cols() + 1);
    rounds.rightCols<1>() = rounds.col(chosen);
    if (load.points.size() < 2) continue;
    std::vector<double> strains = load.outside;
    for (double& strain : strains) strain = std::max(strain, 0.0) + 1e-12;
    const Eigen::Vector3d corner = load.points[random_.Weighted(strains)];
    const Eigen::Vector3d opposite = std::ranges::max(
        load.points, {}, [&](const Eigen::Vector3d& p) { return (p - corner).squaredNorm(); });
    const double share = random_.Next() < 0.5 ? 1 : 0.25 + 0.5 * random_.Next();
    std::array<std::vector<Eigen::Vector3d>, 2> pieces;
    for (const Eigen::Vector3d& p : load.points) {
      pieces[(p - corner).norm() < share * (p - opposite).norm() ? 1 : 0].push_back(p);
    }
    if (pieces[0].empty() || pieces[1].empty()) continue;
    if (share == 1) rounds.col(chosen) = Around(pieces[0]);
    rounds.rightCols<1>() = Around(pieces[1]);
  }
  return rounds;
}

/// Shapes that hold few points go first.
Rounds RoundFit::WithoutOne(const Rounds& rounds) {
  std::vector<double> weights;
  for (const RoundCover::Load& load : cover_->Loads(rounds)) {
    weights.push_back(1 / (static_cast<double>(load.points.size()) + 0.1));
  }
  Rounds fewer = rounds;
  fewer.col(static_cast<Eigen::Index>(random_.Weighted(weights))) = rounds.rightCols<1>();
  fewer.conservativeResize(Eigen::NoChange, rounds.cols() - 1);
  return fewer;
}

std::vector<Eigen::Vector3d> RoundFit::PointsOutside(const Rounds& rounds) const {
  return body_.PointsOutside(ShapesOf(rounds), kCoverPoints,
                             kOutsideTolerance * std::max(body_.radius(), 1e-6));
}

void RoundFit::AddPointsOutside(const Rounds& rounds) {
  std::ranges::copy(PointsOutside(rounds), std::back_inserter(points_));
  cover_.emplace(points_, cost_points_, std::max(body_.radius(), 1e-6), capsules_);
}

void RoundFit::Try(Rounds rounds, Candidate& best) {
  double cost = cover_->Optimise(rounds, false);
  // Sharp costs reward a shape that slips between the points, so a gain must survive more of them.
  if (is_repriced_ && cost < best.cost) {
    AddPointsOutside(rounds);
    cost = cover_->Optimise(rounds, false);
    if (best.cost < kInfinity) best.cost = cover_->Optimise(best.rounds, false);
  }
  if (cost < best.cost) best = {std::move(rounds), cost};
}

bool RoundFit::AddCandidate(int most) {
  const Candidate& last = candidates_.back();
  const int more =
      std::min(1 + last.count() / (tolerance_ ? 5 : 8), std::min(most, kMostRounds) - last.count());
  if (more <= 0) return false;
  Candidate best{{}, kInfinity};
  const int trials = last.count() < 32 ? kTrialsPerCandidate : 1;
  for (int trial = 0; trial < trials; ++trial) Try(WithMore(last.rounds, more), best);
  if (best.count() == 0) return false;
  for (int trial = 0; trial < trials; ++trial) Try(WithMore(WithoutOne(best.rounds), 1), best);
  candidates_.push_back(std::move(best));
  return true;
}

std::vector<Shape> RoundFit::Draft(std::size_t candidate) {
  Rounds& rounds = candidates_[candidate].rounds;
  for (int round = 0; round < 2; ++round) {
    AddPointsOutside(rounds);
    cover_->Optimise(rounds, true);
  }
  return ShapesOf(rounds);
}

void RoundFit::Reprice(std::vector<CostPoint> cost_points, std::size_t candidate) {
  cost_points_ = std::move(cost_points);
  cover_.emplace(points_, cost_points_, std::max(body_.radius(), 1e-6), capsules_);
  is_repriced_ = true;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    Candidate& own = candidates_[i];
    own.cost = kInfinity;
    if (i + kRepricedNeighbours < candidate || i > candidate + kRepricedNeighbours) continue;
    Try(own.rounds, own);
    if (i == 0) continue;
    const Candidate& fewer = candidates_[i - 1];
    Try(WithMore(fewer.rounds, own.count() - fewer.count()), own);
    Try(WithMore(WithoutOne(own.rounds), 1), own);
  }
}

void RoundFit::RefineToTolerance(int most, double level) {
  if (finished_ && finished_->first + 1 == candidates_.size()) return;
  do {
    // Finishing is slow, so it waits until the cost points that guard the tolerance are satisfied.
    const ModelDistance draft(ShapesOf(candidates_.back().rounds));
    const bool is_hopeless = std::ranges::any_of(cost_points_, [&](const CostPoint& cost_point) {
      return cost_point.square == hinge_ &&
             cost_point.gap - draft.At(cost_point.p_B) > 1.1 * *tolerance_;
    });
    if (is_hopeless) continue;
    for (int attempt = 0; attempt < 2; ++attempt) {
      std::vector<Shape> shapes = Polish(candidates_.size() - 1, level);
      std::vector<Standoff> excesses = body_.Excesses(shapes);
      const auto is_within = [&] { return excesses.empty() || excesses[0].gap <= *tolerance_; };
      if (is_within()) {
        GrowToEnclose(gauge_, level, kSingleGrowths, shapes);
        excesses = body_.Excesses(shapes);
      }
      if (is_within()) {
        finished_.emplace(candidates_.size() - 1, std::move(shapes));
        return;
      }
      if (excesses.front().gap > 1.3 * *tolerance_) attempt = 2;  // Only more shapes will do.
      for (std::size_t i = 0; i < std::min<std::size_t>(excesses.size(), 200); ++i) {
        cost_points_.push_back({.p_B = excesses[i].p,
                                .gap = excesses[i].gap,
                                .square = hinge_,
                                .free = kFreeShare * *tolerance_});
      }
      cover_.emplace(points_, cost_points_, body_.radius(), capsules_);
    }
  } while (AddCandidate(most));
}

std::vector<Shape> RoundFit::Finish(std::size_t candidate, double level) {
  if (finished_ && finished_->first == candidate) return finished_->second;
  std::vector<Shape> shapes = Polish(candidate, level);
  GrowToEnclose(gauge_, level, kSingleGrowths, shapes);
  return shapes;
}

std::vector<Shape> RoundFit::Polish(std::size_t candidate, double level) {
  Candidate best{candidates_[candidate].rounds, kInfinity};
  Try(best.rounds, best);
  const int swaps =
      best.count() < 2 || tolerance_ ? 0 : kFinalSwaps * 24 / std::max(best.count(), 24);
  for (int swap = 0; swap < swaps; ++swap) Try(WithMore(WithoutOne(best.rounds), 1), best);

  // The points so far are a sample. Those of a finer one that are left outside join them.
  std::vector<Eigen::Vector3d> points = points_;
  if (finer_.empty()) {
    finer_ =
        body_.PointsToCover(std::min(25 * static_cast<int>(points_.size()), 5 * kMostCoverPoints));
  }
  for (int round = 0; round < (tolerance_ ? 2 : 4); ++round) {
    const ModelDistance draft(ShapesOf(best.rounds));
    std::vector<std::pair<double, std::size_t>> outside;
    for (std::size_t i = 0; i < finer_.size(); ++i) {
      if (const double distance = draft.At(finer_[i]); distance > 0)
        outside.emplace_back(distance, i);
    }
    // A tolerance has many candidates polished, so each takes only the points that matter most.
    if (tolerance_ && outside.size() > kCoverPoints) {
      std::ranges::sort(outside, std::greater());
      outside.resize(kCoverPoints);
    }
    for (const auto& point : outside) points.push_back(finer_[point.second]);
    if (!tolerance_) std::ranges::copy(PointsOutside(best.rounds), std::back_inserter(points));
    RoundCover(points, cost_points_, std::max(body_.radius(), 1e-6), capsules_)
        .Optimise(best.rounds, true);
  }
  std::vector<Shape> shapes = ShapesOf(best.rounds);
  // Each shape first takes in the sampled points that are nearest to it.
  std::vector<double> growth(shapes.size());
  const ModelDistance draft(shapes);
  points.insert(points.end(), finer_.begin(), finer_.end());
  if (!tolerance_) std::ranges::copy(PointsOutside(best.rounds), std::back_inserter(points));
  for (const Eigen::Vector3d& p : points) {
    const auto [distance, shape] = draft.Nearest(p);
    growth[shape] = std::max(growth[shape], distance - level + kProtrusionTolerance);
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) shapes[i] = Grown(shapes[i], growth[i]);
  return shapes;
}

}  // namespace nearmiss::fit
