#include "samplers/subset_simulation.h"

#include <algorithm>
#include <cmath>

#include "base/stable_sort.h"

// Subset simulation (Au and Beck, 2001), with the rule for ties that keeps multilevel splitting
// unbiased (Bréhier, Gazeau, Goudenège, Lelièvre and Rousset, 2016): every particle at the level is
// discarded. Only the adaptation of the steps departs from their conditions.

namespace nearmiss {
namespace {

constexpr double kSurvivingShare = 0.25;
constexpr int kMovesPerLevel = 3;
constexpr double kBestAcceptance = 0.4;
constexpr std::size_t kOneJointOneIn = 5;
constexpr double kLeastStride = 1e-12;

struct Particle {
  std::vector<double> q;
  double score = 0;
};

/// A symmetric step of up to `stride` of the joint's range, reflected at its limits.
void Jog(const Joint& joint, double stride, RandomStream& random, double& value) {
  if (joint.upper == joint.lower) return;
  const double share = std::abs((value - joint.lower) / (joint.upper - joint.lower) +
                                random.Between(-stride, stride));
  value = ValueAt(joint, share > 1 ? 2 - share : share);
}

/// How widely the particles lie along each joint, as a share of its range.
std::vector<double> Spreads(const std::vector<Joint>& joints, std::span<const Particle> particles) {
  std::vector<double> spreads(joints.size());
  for (std::size_t j = 0; j < joints.size(); ++j) {
    const auto [least, most] =
        std::ranges::minmax_element(particles, {}, [&](const Particle& p) { return p.q[j]; });
    if (most->q[j] > least->q[j])
      spreads[j] = (most->q[j] - least->q[j]) / (joints[j].upper - joints[j].lower);
  }
  return spreads;
}

/// One Metropolis step of each particle, which keeps them uniform below `level`. Most move all
/// their joints a little; the others move one, perhaps far, since some joints hardly matter.
/// Returns the share of the first kind that moved.
double Move(const std::vector<Joint>& joints, std::span<Particle> particles, double level,
            double stride, std::span<const double> spreads, const Scorer& score,
            RandomStream& random) {
  std::vector<double> batch;
  std::vector<bool> moves_all;
  for (const Particle& particle : particles) {
    std::vector<double> q = particle.q;
    moves_all.push_back(random.Below(kOneJointOneIn) != 0);
    if (moves_all.back()) {
      for (std::size_t j = 0; j < q.size(); ++j) Jog(joints[j], stride * spreads[j], random, q[j]);
    } else {
      const std::size_t j = random.Below(q.size());
      Jog(joints[j], std::pow(std::max(stride * spreads[j], kLeastStride), random.Next()), random,
          q[j]);
    }
    batch.insert(batch.end(), q.begin(), q.end());
  }
  const Configurations proposed{batch, joints.size()};
  const std::vector<double> scores = score(proposed);
  double moved = kBestAcceptance;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (!(scores[i] < level)) continue;
    particles[i] = {{proposed[i].begin(), proposed[i].end()}, scores[i]};
    if (moves_all[i]) ++moved;
  }
  return moved / static_cast<double>(1 + std::count(moves_all.begin(), moves_all.end(), true));
}

}  // namespace

SubsetEstimate SimulateSubsets(const std::vector<Joint>& joints, int particles,
                               std::int64_t evaluations, const Scorer& score, RandomStream& random,
                               const std::function<bool(std::vector<double>)>& admits) {
  std::vector<Particle> swarm(particles);
  std::vector<double> batch;
  for (Particle& particle : swarm) {
    do {
      random.Draw(joints, particle.q);
    } while (admits && !admits(particle.q));
    batch.insert(batch.end(), particle.q.begin(), particle.q.end());
  }
  const std::vector<double> scores = score({batch, joints.size()});
  for (int i = 0; i < particles; ++i) swarm[i].score = scores[i];
  evaluations -= particles;

  SubsetEstimate estimate{1, {}};
  double stride = 0.25;
  while (true) {
    StableSort(swarm, {}, &Particle::score);
    const double level = swarm[static_cast<std::size_t>(kSurvivingShare * particles)].score;
    const std::int64_t survivors =
        std::ranges::lower_bound(swarm, level, {}, &Particle::score) - swarm.begin();
    evaluations -= kMovesPerLevel * (particles - survivors);
    if (level <= 0 || survivors == 0 || evaluations < 0) break;
    estimate.probability *= static_cast<double>(survivors) / particles;
    const std::vector<double> spreads = Spreads(joints, swarm);
    const std::span<Particle> reborn = std::span(swarm).subspan(survivors);
    for (Particle& particle : reborn) particle = swarm[random.Below(survivors)];
    for (int move = 0; move < kMovesPerLevel; ++move) {
      const double acceptance = Move(joints, reborn, level, stride, spreads, score, random);
      stride = std::min(stride * std::exp(2 * (acceptance - kBestAcceptance)), 1.0);
    }
  }
  for (Particle& particle : swarm) {
    if (particle.score <= 0) estimate.events.push_back(std::move(particle.q));
  }
  estimate.probability *= static_cast<double>(estimate.events.size()) / particles;
  return estimate;
}

}  // namespace nearmiss
