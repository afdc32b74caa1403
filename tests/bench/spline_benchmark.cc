#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/figures.h"
#include "oracles/exact/kinematics.h"
#include "oracles/exact/motion/continuous_oracle.h"
#include "samplers/random_stream.h"
#include "tests/bench/workload.h"

namespace nearmiss::bench {
namespace {

constexpr int kMotionSeconds = 10;
constexpr int kStepsASecond = 1000;
constexpr double kRoom = 0.01;
// Of each joint's range: the most that it moves in a second.
constexpr double kStride = 0.25;
constexpr int kMostPieceDraws = 100'000;

/// A cubic piece each second, with every joint moving. It keeps `kRoom`, and at the middle of the
/// motion has less than a tenth more. Empty if none is found.
JointPath DrawClearSpline(const PreparedCell& prepared) {
  const std::vector<Joint>& joints = prepared.campaign.cell.joints;
  exact::ContinuousOracle oracle(prepared.truth);
  const auto keeps = [&](const JointPath& path, double room) {
    const std::vector<double> limits(prepared.campaign.cell.pairs.size(), room);
    return !oracle
                .Judge(path, {.from = path.times.back() - 1,
                              .envelopes = {true, false},
                              .limits = limits,
                              .time_resolution = kInfinity})[kNominal]
                .clear_until;
  };
  RandomStream random(prepared.campaign.seed, 0, 0);
  JointPath path;
  std::vector<double> velocities(joints.size());
  for (int draw = 0, tries = 0; draw < kMostPieceDraws; ++draw) {
    std::vector<double> q;
    random.Draw(joints, q);
    std::vector<double> next(joints.size());
    std::vector<Bezier> bends;
    for (std::size_t j = 0; j < q.size() && !path.times.empty(); ++j) {
      const double rise = kStride * (q[j] - path.Last()[j]);
      q[j] = path.Last()[j] + rise;
      next[j] = random.Next() * rise;
      bends.push_back(CubicBend({velocities[j] - rise, next[j] - rise}));
    }
    JointPath longer = path;
    longer.Add(static_cast<double>(path.times.size()), q, bends);
    if (keeps(longer, kRoom) &&
        (path.times.size() != kMotionSeconds / 2 || !keeps(longer, 1.1 * kRoom))) {
      std::tie(path, velocities, tries) = std::tuple(longer, next, 0);
    } else if (++tries > kMostPieceDraws / 100) {
      std::tie(path, velocities, tries) = std::tuple(JointPath(), std::vector<double>(q.size()), 0);
    }
    if (path.times.size() > kMotionSeconds) return path;
  }
  fmt::print("No motion was found that keeps {}, so none is timed.\n", FormatLength(kRoom));
  return {};
}

}  // namespace

void AddSplineBenchmarks(const Workload& workload, Contest& contest) {
  const auto drawn = std::make_shared<std::optional<JointPath>>();
  const auto spline = [drawn, &workload]() -> const JointPath& {
    std::optional<JointPath>& path = *drawn;
    return path ? *path : path.emplace(DrawClearSpline(workload.prepared));
  };
  const auto add_oracle = [&](const std::string& name, const exact::MotionQuestion& question) {
    contest.Add(name, [=, &workload]() -> Contest::Pass {
      if (spline().times.empty()) return {};
      const auto oracle = std::make_shared<exact::ContinuousOracle>(workload.prepared.truth);
      const exact::MotionTruth truth = oracle->Judge(spline(), question)[kNominal];
      if (truth.clear_until) throw std::runtime_error("the clear motion is not certified");
      if (question.distance_cap)
        fmt::print("The motion's least clearance is {}.\n", FormatLength(truth.least));
      return [=] {
        benchmark::DoNotOptimize(oracle->Judge(spline(), question));
        return 1;
      };
    });
  };
  add_oracle("spline/certify", {});
  add_oracle("spline/least_clearance", {.distance_cap = kLargestLength, .polishes = true});
  contest.Add("spline/peer", [=, &workload]() -> Contest::Pass {
    if (spline().times.empty()) return {};
    std::vector<Poses> poses(kMotionSeconds * kStepsASecond + 1);
    std::vector<double> q;
    for (std::size_t step = 0; step < poses.size(); ++step) {
      spline().At(static_cast<double>(step) / kStepsASecond, q);
      exact::PlaceLinks(workload.cell(), q, poses[step]);
    }
    return [poses,
            peer = std::make_shared<FclPeer>(TrueShapes(workload.cell(), workload.tolerance()))] {
      for (const Poses& X_WL : poses) benchmark::DoNotOptimize(peer->Contacts(X_WL).size());
      return 1;
    };
  });
  contest.AddRatio("A whole 10 s spline: FCL's collide at 1 ms steps / certifying it",
                   {"spline/peer"}, "spline/certify");
  contest.AddRatio("The same / that and its least clearance, as a run does", {"spline/peer"},
                   "spline/least_clearance");
}

}  // namespace nearmiss::bench
