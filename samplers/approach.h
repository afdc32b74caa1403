#pragma once

#include "samplers/counted_sampler.h"
#include "samplers/landmarks.h"
#include "samplers/steering.h"

namespace nearmiss {

/// Metres from contact at which an approach ends, unless the campaign says.
constexpr double kDefaultResolution = 1e-6;

/// Where, and in what relative orientation, the bodies A and B of a pair are to touch.
struct Aim {
  enum class Alignment : std::uint8_t {
    kAny,
    kFacing,    ///< The two points face each other.
    kParallel,  ///< The long axes are parallel.
    kSquare,    ///< Each axis of A's frame lies along one of B's.
  };
  SurfacePoint a;
  SurfacePoint b;
  Alignment alignment = Alignment::kFacing;
};

/// A configuration from which to close the last of a gap. The oracle has yet to see it.
struct PreContact {
  int pair = kNone;
  JointValues q;
  std::optional<Goal> goal = {};                     ///< What led there, if it was aimed.
  Eigen::Vector3d away_B = Eigen::Vector3d::Zero();  ///< The way for A to back off.
  double standoff = 0;
  bool arrived = false;  ///< The two points are as near as they were meant to be.
  double error = 0;      ///< 0 if the whole aim was met; otherwise, larger is further off.
  bool is_held = false;  ///< The goal's directions are met, and are to be kept.
};

/// Two configurations, on either side of where a pair becomes a hazard.
struct ContactBracket {
  JointValues clear;  ///< Empty if the bodies overlap, and no way out was found.
  JointValues hazard;
  JointValues outward = {};  ///< Joint motion for a metre of separation.
  Aim aim = {};              ///< The nearest points.
};

/// Drives pairs into contact, by nearest points and Jacobians, within one unit's queries.
class Approach {
 public:
  /// All must outlive this. `resolution` is how far from contact a ContactBracket may be, in
  /// metres. Without it, the clear side is left some hundredths of a millimetre off, which saves a
  /// query.
  Approach(const Cell& cell, const LandmarkCache& landmark_cache, Probe& probe,
           std::int64_t queries, std::optional<double> resolution = std::nullopt);

  [[nodiscard]] std::int64_t queries_left() const { return queries_ - probe_.queries(); }
  /// Whether enough queries are left for another approach, which then spends at least one query.
  [[nodiscard]] bool CanGoOn() const { return queries_left() > kKeptQueries; }
  [[nodiscard]] Steering& steering() { return steering_; }
  /// Of the pair's two bodies.
  [[nodiscard]] std::array<double, 2> SizesOf(int pair) const;
  /// The smaller body's size.
  [[nodiscard]] double ScaleOf(int pair) const { return std::ranges::min(SizesOf(pair)); }

  /// Between a landmark of each body.
  [[nodiscard]] Aim PickAim(int pair, RandomStream& random) const;
  /// Steers from `start` until the two points are `standoff` apart, or else a little apart, if it
  /// can. It spends no query.
  [[nodiscard]] PreContact Plan(int pair, const Aim& aim, JointValues start,
                                std::optional<double> standoff = std::nullopt);
  /// Empty if the bodies would not meet. It keeps enough queries to take both sides as samples.
  [[nodiscard]] std::optional<ContactBracket> Follow(PreContact pre_contact, Envelope envelope);

  /// Where the last `Follow` left off, and the nominal gap there.
  struct LastMeasured {
    JointValues q = {};
    double gap = kInfinity;
  };
  [[nodiscard]] const LastMeasured& last_measured() const { return last_measured_; }

  /// The measured pair's nearest points, which must be apart.
  [[nodiscard]] Aim AimAt(int pair, const JointValues& q, const PairTruth& truth) const;
  /// Joint motion for a metre of separation between the two points.
  [[nodiscard]] JointValues Outward(int pair, const Aim& aim, const JointValues& q);
  /// How far the measured pair is from being a hazard.
  [[nodiscard]] double GapOf(int pair, const PairTruth& truth, Envelope envelope) const;
  /// Draws anew the joints that do not move the pair, even by way of a closed chain.
  void RedrawIdleJoints(int pair, JointValues& q, RandomStream& random) const;

 private:
  static constexpr std::int64_t kKeptQueries = 2;

  /// A's point, `distance` above the tangent plane at B's.
  [[nodiscard]] Goal Above(int pair, const Aim& aim, double distance) const;
  [[nodiscard]] PairTruth Measure(const JointValues& q, int pair);
  void Align(Aim::Alignment alignment, PreContact& pre_contact);
  [[nodiscard]] std::optional<ContactBracket> Close(const PreContact& pre_contact, PairTruth truth,
                                                    Envelope envelope);

  const Cell& cell_;
  const LandmarkCache& landmark_cache_;
  Probe& probe_;
  std::int64_t queries_;
  double resolution_;
  double widest_clear_;
  Steering steering_;
  LastMeasured last_measured_;
};

/// The best of a few calls of `plan()`, which costs far less than a query that leads nowhere.
template <class Planner>
[[nodiscard]] PreContact BestPreContact(Planner plan) {
  constexpr int kMostPlans = 4;
  PreContact best = plan();
  for (int plans = 1; plans < kMostPlans && best.error > 0; ++plans) {
    PreContact other = plan();
    if (other.error < best.error) best = std::move(other);
  }
  return best;
}

}  // namespace nearmiss
