// SPDX-License-Identifier: MIT
#include "oracles/runtime/sphere_screen.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "oracles/runtime/scan.h"

namespace nearmiss::runtime {
namespace {

// Of the length of a chain, for each of its joints: 128 units of single roundoff.
constexpr double kJointRounding = 0x1p-17;
// Of the length that two chains share. Its errors move both bodies alike, and only make sums
// larger.
constexpr double kSharedShare = 1.0 / 8;
// Of a square: 16 units of single roundoff.
constexpr double kSquareRounding = 0x1p-20;
// Every still body and every pair of spheres is listed. Beyond these counts, trees are quicker.
constexpr std::ptrdiff_t kMostStillBodies = 32;
constexpr std::size_t kMostSpherePairs = 100'000;

SphereScreen::Point Rounded(const Eigen::Vector3d& p) {
  return {static_cast<float>(p.x()), static_cast<float>(p.y()), static_cast<float>(p.z())};
}

/// Close to the least ball, after Bădoiu and Clarkson.
Ball BallAround(std::span<const Ball> balls) {
  constexpr int kSteps = 64;
  Ball around{balls.front().center};
  const auto reach = [&](const Ball& ball) {
    return (ball.center - around.center).norm() + ball.radius;
  };
  for (int step = 2; step <= kSteps; ++step) {
    const Ball& farthest = *std::ranges::max_element(balls, {}, reach);
    around.center += (farthest.center - around.center).normalized() * reach(farthest) / step;
  }
  around.radius = reach(*std::ranges::max_element(balls, {}, reach));
  return around;
}

class ScreenPlanner {
 public:
  ScreenPlanner(const Cell& cell, const Model& model, Envelope envelope)
      : cell_(cell), model_(model), envelope_(envelope) {
    for (const Model::Test& test : model.tests) {
      if (!cell.pairs[test.pair].excluded && !model.bodies[test.host].shapes.empty() &&
          !model.bodies[test.guest].shapes.empty())
        checked_.push_back(test);
    }
  }

  [[nodiscard]] bool Applies() const {
    std::size_t sphere_pairs = 0;
    for (const Model::Test& test : checked_) {
      const Model::Body& host = model_.bodies[test.host];
      const Model::Body& guest = model_.bodies[test.guest];
      if (host.sphere_count < host.shapes.size() || guest.sphere_count < guest.shapes.size() ||
          !(MarginOf(test) >= 0))
        return false;
      sphere_pairs += host.sphere_count * guest.sphere_count;
    }
    return (envelope_ == kNominal || model_.mechanism.flexing_bodies.empty()) &&
           sphere_pairs <= kMostSpherePairs && std::ssize(model_.still_leaves) <= kMostStillBodies;
  }

  SphereScreen Plan() && {
    AddFrames();
    AddGroups();
    std::map<std::pair<int, int>, std::vector<Model::Test>> by_groups;
    for (Model::Test test : checked_) {
      // Fewer probes mean fewer points to place. A still host needs no pose at all.
      const auto rank = [&](int body) {
        const int group = group_of_[body];
        return std::tuple(model_.bodies[body].frame == 0, spheres_[group].size(), group);
      };
      if (rank(test.host) < rank(test.guest)) std::swap(test.host, test.guest);
      by_groups[{group_of_[test.host], group_of_[test.guest]}].push_back(test);
    }
    for (const auto& [groups, tests] : by_groups) AddTest(groups.first, groups.second, tests);
    return std::move(screen_);
  }

 private:
  /// The joints from the world to a frame, and how far its origin can be from the world's.
  struct Chain {
    int joints = 0;
    double length = 0;
  };

  [[nodiscard]] double MarginOf(const Model::Test& test) const {
    return test.margin + kRoundingBand +
           (envelope_ == kWorstCase ? model_.mechanism.allowances[test.pair].constant : 0);
  }

  void AddFrames() {
    screen_.frames.emplace_back();
    chains_.emplace_back();
    for (const Mechanism::Frame& frame : std::span(model_.mechanism.frames).subspan(1)) {
      const Joint& joint = cell_.joints[frame.joint];
      // Twice the joint's range, since a caller may well go a little beyond it.
      const double travel = std::min(
          2 * (std::abs(frame.multiplier) * std::max(std::abs(joint.lower), std::abs(joint.upper)) +
               std::abs(frame.offset)),
          kLargestJointValue / 2);
      const double unit = frame.slides ? 1 : 2 * std::numbers::pi;
      SphereScreen::Frame& added = screen_.frames.emplace_back(SphereScreen::Frame{
          frame.parent, frame.joint, frame.slides, frame.multiplier / unit, frame.offset / unit,
          frame.slides ? travel : kLargestJointValue / 2 / unit});
      for (int column = 0; column < 4; ++column)
        added.X_PF[column] = Rounded(frame.X_PF.matrix().col(column).head<3>());
      const Chain above = chains_[frame.parent];
      chains_.push_back({above.joints + 1, above.length + frame.X_PF.translation().norm() +
                                               (frame.slides ? travel : 0)});
    }
  }

  void AddGroups() {
    std::map<int, int> group_of_frame;
    group_of_.resize(model_.bodies.size(), kNone);
    for (const Model::Test& test : checked_) {
      for (const int index : {test.host, test.guest}) {
        if (group_of_[index] != kNone) continue;
        const Model::Body& body = model_.bodies[index];
        if (body.frame == 0 || !group_of_frame.contains(body.frame)) {
          group_of_frame[body.frame] = static_cast<int>(spheres_.size());
          spheres_.emplace_back();
          screen_.groups.push_back({body.frame, {}});
        }
        group_of_[index] = group_of_frame[body.frame];
        for (const Convex& sphere : body.shapes)
          spheres_[group_of_[index]].push_back({sphere.X_FG.translation(), sphere.radius});
      }
    }
    for (std::size_t group = 0; group < spheres_.size(); ++group)
      screen_.groups[group].center_F =
          Rounded(balls_.emplace_back(BallAround(spheres_[group])).center);
  }

  /// Metres. No distance near the margin between the two groups is computed with a greater error.
  [[nodiscard]] double RoundingBetween(int host, int guest, double margin) const {
    // A parent comes before its children.
    std::array forks = {screen_.groups[host].frame, screen_.groups[guest].frame};
    while (forks[0] != forks[1]) {
      int& lower = *std::ranges::max_element(forks);
      lower = screen_.frames[lower].parent;
    }
    const double shared = chains_[forks[0]].length;
    int joints = 1;  // For the step from one frame to the other.
    double length = margin + kSharedShare * shared;
    for (const int group : {host, guest}) {
      const Chain& chain = chains_[screen_.groups[group].frame];
      joints += chain.joints;
      length += chain.length - shared + balls_[group].center.norm() + balls_[group].radius;
    }
    return kJointRounding * joints * length + kRoundingBand;
  }

  void AddTest(int host, int guest, std::span<const Model::Test> pairs) {
    double margin = 0;
    for (const Model::Test& pair : pairs) margin = std::max(margin, MarginOf(pair));
    const double rounding = RoundingBetween(host, guest, margin);
    const auto reach_sq_of_host = [&](double radius) {
      return static_cast<float>(std::pow(balls_[host].radius + radius + margin + rounding, 2) *
                                (1 + kSquareRounding));
    };
    SphereScreen::Test test{host, guest, reach_sq_of_host(balls_[guest].radius)};
    std::map<std::pair<int, std::size_t>, SphereScreen::Probe> probes;
    double widest = 0;
    for (const Model::Test& pair : pairs) {
      const std::vector<Convex>& spheres = model_.bodies[pair.guest].shapes;
      for (std::size_t i = 0; i < spheres.size(); ++i) {
        SphereScreen::Probe& probe = probes[{pair.guest, i}];
        probe.center_G = Rounded(spheres[i].X_FG.translation());
        probe.reach_sq = reach_sq_of_host(spheres[i].radius);
        for (const Convex& target : model_.bodies[pair.host].shapes) {
          const double reach = target.radius + spheres[i].radius + MarginOf(pair);
          widest = std::max(widest, reach);
          const Eigen::Vector3d center = target.X_FG.translation() - balls_[host].center;
          probe.targets.push_back(
              {Rounded(-2 * center), static_cast<float>(center.squaredNorm() - reach * reach)});
        }
      }
    }
    test.doubt_sq = static_cast<float>(
        std::pow(widest + rounding, 2) - widest * widest +
        kSquareRounding * std::pow(widest + rounding + 2 * balls_[host].radius, 2));
    for (auto& [sphere, probe] : probes) {
      if (probe.targets.size() % 2 != 0) probe.targets.push_back(probe.targets.back());
      test.probes.push_back(std::move(probe));
    }
    screen_.tests.push_back(std::move(test));
  }

  const Cell& cell_;
  const Model& model_;
  Envelope envelope_;
  std::vector<Model::Test> checked_;
  std::vector<Chain> chains_;               ///< For each frame.
  std::vector<int> group_of_;               ///< For each body.
  std::vector<std::vector<Ball>> spheres_;  ///< For each group.
  std::vector<Ball> balls_;                 ///< Around those.
  SphereScreen screen_;
};

}  // namespace

std::shared_ptr<const SphereScreen> SphereScreen::Make(const Cell& cell, const Model& model,
                                                       Envelope envelope) {
  ScreenPlanner planner(cell, model, envelope);
  return planner.Applies() ? std::make_shared<SphereScreen>(std::move(planner).Plan()) : nullptr;
}

ScreenedBlock::ScreenedBlock(std::size_t frames, std::size_t groups)
    : poses(frames), centers(groups) {
  for (const int diagonal : {0, 4, 8}) poses[0][diagonal].fill(1);
}

}  // namespace nearmiss::runtime
