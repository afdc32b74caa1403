#include "oracles/fit/close_approaches.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/supervision.h"
#include "oracles/exact/oracle.h"
#include "oracles/fit/point_query.h"

namespace nearmiss::fit {
namespace {

constexpr std::size_t kSamplesPerBlock = 500;
// More close approaches of one pair would add time, and little information.
constexpr std::size_t kMostMeetings = 1000;
// A pair that is within reach in this share of the samples is close by design.
constexpr double kCloseByDesign = 0.2;

struct NearPair {
  int pair;
  double distance;
  std::array<CostPoint, 2> cost_points;
  std::size_t sample;
};

/// A ball that stands for the other body, behind its nearest point. It meets a bulge of the model
/// beside that point as the body itself would.
CostPoint BallBehind(const exact::Solid& solid, const Eigen::Vector3d& own,
                     const Eigen::Vector3d& other, double radius) {
  const double distance = (other - own).norm();
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Eigen::Vector3d p = other + radius * (other - own).normalized();
    if (!IsNear(solid, p, 0.98 * (distance + radius))) return {p, distance + radius};
    radius /= 4;
  }
  return {other, distance};
}

/// Empty if the configuration is a hazard.
std::optional<std::vector<NearPair>> NearPairsAt(const exact::ExactCell& exact_cell,
                                                 exact::Oracle& oracle, std::span<const double> q,
                                                 std::size_t sample, const std::vector<int>& pairs,
                                                 double reach) {
  const Cell& cell = exact_cell.cell;
  oracle.Forget();
  if (oracle.IsHazard(q, kNominal)) return std::nullopt;
  std::vector<Eigen::Isometry3d> X_WL;
  exact::PlaceLinks(cell, q, X_WL);
  const auto center = [&](int body) -> Eigen::Vector3d {
    return X_WL[cell.bodies[body].link] * exact_cell.solids[body]->tree.p_BCenter;
  };
  const auto radius = [&](int body) { return exact_cell.solids[body]->tree.radius; };
  std::vector<NearPair> near_pairs;
  for (const int index : pairs) {
    const Pair& pair = cell.pairs[index];
    const double limit = pair.margin + reach;
    if ((center(pair.a) - center(pair.b)).norm() > radius(pair.a) + radius(pair.b) + limit ||
        !oracle.IsWithin(q, index, limit)) {
      continue;
    }
    const PairTruth truth = oracle.Measure(q, index);
    const auto cost_point = [&](int body, int other, const Eigen::Vector3d& p_W,
                                const Eigen::Vector3d& p_WOther) {
      const Eigen::Isometry3d X_BW = X_WL[cell.bodies[body].link].inverse();
      return BallBehind(*exact_cell.solids[body], X_BW * p_W, X_BW * p_WOther,
                        std::min(0.3 * radius(other), 3 * reach));
    };
    near_pairs.push_back({index,
                          truth.distance,
                          {cost_point(pair.a, pair.b, truth.p_WA, truth.p_WB),
                           cost_point(pair.b, pair.a, truth.p_WB, truth.p_WA)},
                          sample});
  }
  return near_pairs;
}

}  // namespace

double ReachAmong(std::vector<double> radii) {
  std::ranges::sort(radii);
  return radii.empty() ? 0 : std::max(radii[radii.size() / 2] / 4, 1e-6);
}

CloseApproaches FindCloseApproaches(const std::shared_ptr<const exact::ExactCell>& exact_cell,
                                    const Cell& cell, Configurations samples) {
  std::vector<double> radii;
  for (std::size_t body = 0; body < cell.bodies.size(); ++body) {
    if (cell.bodies[body].fitted) radii.push_back(exact_cell->solids[body]->tree.radius);
  }
  CloseApproaches found{ReachAmong(radii), std::vector<std::vector<CostPoint>>(cell.bodies.size())};
  std::vector<int> pairs;
  for (int index = 0; index < std::ssize(cell.pairs); ++index) {
    const Pair& pair = cell.pairs[index];
    if (!pair.excluded && (cell.bodies[pair.a].fitted || cell.bodies[pair.b].fitted)) {
      pairs.push_back(index);
    }
  }

  PerThread<exact::Oracle> oracles;
  std::vector<NearPair> near_pairs;
  std::vector<std::size_t> met(cell.pairs.size());
  std::vector<double> chances(cell.pairs.size());  // Clear samples in which the pair was watched.
  for (std::size_t first = 0; first < samples.size() && !pairs.empty(); first += kSamplesPerBlock) {
    std::vector<std::optional<std::vector<NearPair>>> block(
        std::min(kSamplesPerBlock, samples.size() - first));
    ParallelFor(block.size(), [&](std::size_t i) {
      ThrowIfCancelled();
      block[i] = NearPairsAt(*exact_cell, oracles.Local(exact_cell, 0.0), samples[first + i],
                             first + i, pairs, found.reach);
    });
    for (const auto& at_sample : block) {
      if (!at_sample) continue;
      for (const int pair : pairs) chances[pair] += 1;
      for (const NearPair& near_pair : *at_sample) ++met[near_pairs.emplace_back(near_pair).pair];
    }
    std::erase_if(pairs, [&](int pair) { return met[pair] >= kMostMeetings; });
  }

  const auto is_close = [&](int pair) {
    return static_cast<double>(met[pair]) > kCloseByDesign * chances[pair];
  };
  // Near pairs in one configuration can raise only one alarm between them.
  std::vector<int> crowd(samples.size());
  for (const NearPair& near_pair : near_pairs)
    crowd[near_pair.sample] += is_close(near_pair.pair) ? 0 : 1;
  for (const NearPair& near_pair : near_pairs) {
    const Pair& pair = cell.pairs[near_pair.pair];
    if (near_pair.distance <= pair.margin) continue;  // Any model alarms.
    const bool are_both_fitted = cell.bodies[pair.a].fitted && cell.bodies[pair.b].fitted;
    const double sides = are_both_fitted ? 2 : 1;
    for (const int side : {0, 1}) {
      const int body = side == 0 ? pair.a : pair.b;
      if (!cell.bodies[body].fitted) continue;
      CostPoint& cost_point = found.cost_points[body].emplace_back(near_pair.cost_points[side]);
      if (is_close(near_pair.pair)) {
        cost_point.step = 1 / (sides * chances[near_pair.pair]);
        cost_point.free = (near_pair.distance - pair.margin) / sides;
      } else {
        // A body that passes by could as well have passed at any other distance within reach.
        cost_point.linear = 1 / (found.reach * chances[near_pair.pair] * crowd[near_pair.sample]);
      }
    }
  }
  return found;
}

}  // namespace nearmiss::fit
