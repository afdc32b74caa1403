#include "harness/scenario/motion_plan.h"

#include <algorithm>
#include <cmath>

namespace nearmiss {
namespace {

using Joints = std::vector<double>;

// Poses that one motion may draw, and directions that it tries from each that suits.
constexpr int kMostMotionDraws = 4000;
constexpr int kDirectionsTried = 3;
// Of a mixed family: those that collide, and then those that stop short. The rest roam freely.
constexpr double kCollidingShare = 0.7;
constexpr double kNearShare = 0.15;
constexpr double kRestingJointShare = 0.25;
// A near motion ends between these many warning distances from contact.
constexpr Spread kNearWarnings = {1.05, 3};

double DrawFrom(const Spread& spread, RandomStream& random) {
  return std::lerp(spread.low, spread.high, random.Next());
}

/// Finds short motions around contacts, since a random one spends most of its time far from any.
class Generator {
 public:
  Generator(const MotionCase& motion, const ScenarioCell& scenario_cell, double speed,
            RandomStream& random)
      : scenario_(motion.scenario),
        settings_(motion.scenario.generator),
        monitor_(motion.settings.monitor),
        scenario_cell_(scenario_cell),
        speed_(speed),
        random_(random),
        warnings_(scenario_cell.LimitsOf(monitor_, Level::kWarn)),
        aims_(scenario_cell.clearances()) {
    for (std::size_t pair = 0; pair < aims_.size(); ++pair) {
      warnings_[pair] = std::max(warnings_[pair], aims_[pair]);
      if (!settings_.aims[pair]) aims_[pair] = -1;
    }
  }

  std::vector<Joints> Run() {
    Family family = settings_.family;
    if (const double draw = random_.Next(); family == Family::kMixed) {
      family = draw < kCollidingShare + kNearShare ? Family::kNear : Family::kFree;
      if (draw < kCollidingShare) family = Family::kCollide;
    }
    for (int draw = 0; draw < kMostMotionDraws; ++draw) {
      Joints q = scenario_.waypoints.front();
      for (const int joint : settings_.joints) q[joint] = DrawFrom(RangeOf(joint), random_);
      if (family == Family::kFree ? !IsClear(q) : !Touches(q, aims_, kNominal)) continue;
      for (int direction = 0; direction < kDirectionsTried; ++direction) {
        DrawVelocity();
        if (family == Family::kFree) return {q, After(q, 2 * settings_.lead)};
        if (std::vector<Joints> ends = Approach(q, family); !ends.empty()) return ends;
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Spread RangeOf(int joint) const {
    return SoftRange(scenario_cell_.cell().joints[joint], monitor_);
  }

  [[nodiscard]] exact::MotionQuestion Question(const Joints& limits, Envelope envelope) const {
    return {.envelopes = {envelope == kNominal, envelope == kWorstCase},
            .limits = limits,
            .time_resolution = monitor_.cycle,
            .max_queries = scenario_.max_queries};
  }

  [[nodiscard]] bool Touches(const Joints& q, const Joints& limits, Envelope envelope) const {
    return scenario_cell_.oracle()
        .Judge(q, Question(limits, envelope))[envelope]
        .contact.has_value();
  }

  [[nodiscard]] bool IsClear(const Joints& q) const { return !Touches(q, warnings_, kWorstCase); }

  /// At least one joint is at the motion's full speed.
  void DrawVelocity() {
    velocity_.assign(scenario_cell_.cell().joints.size(), 0);
    double fastest = 0;
    while (fastest == 0) {
      for (const int joint : settings_.joints) {
        velocity_[joint] = random_.Next() < kRestingJointShare ? 0 : 2 * random_.Next() - 1;
        fastest = std::max(fastest, std::abs(velocity_[joint]));
      }
    }
    for (const int joint : settings_.joints) {
      velocity_[joint] *= speed_ * scenario_.drive.joints[joint].speed / fastest;
    }
  }

  /// Shortens a time, of either sign, to what the joints' ranges allow.
  [[nodiscard]] double WithinRange(const Joints& q, double seconds) const {
    double share = 1;
    for (const int joint : settings_.joints) {
      const double move = seconds * velocity_[joint];
      if (move == 0) continue;
      const Spread range = RangeOf(joint);
      share = std::min(share, ((move > 0 ? range.high : range.low) - q[joint]) / move);
    }
    return std::max(share, 0.0) * seconds;
  }

  [[nodiscard]] Joints After(Joints q, double seconds) const {
    seconds = WithinRange(q, seconds);
    for (const int joint : settings_.joints) q[joint] += seconds * velocity_[joint];
    return q;
  }

  /// Backs out of the contact along the velocity, and aims at it again from there.
  std::vector<Joints> Approach(const Joints& contact, Family family) {
    for (const double multiple : {1, 2, 4, 8}) {
      const double length = -WithinRange(contact, -multiple * settings_.lead);
      Joints start = After(contact, -length);
      if (length <= 0 || !IsClear(start)) continue;
      JointPath line;
      line.Add(0, start);
      line.Add(length, contact);
      Joints limits = scenario_cell_.clearances();
      if (family == Family::kNear) {
        const double widening = DrawFrom(kNearWarnings, random_);
        std::ranges::transform(warnings_, limits.begin(), [&](double w) { return widening * w; });
      }
      const Envelope envelope = family == Family::kNear ? kWorstCase : kNominal;
      const double time = scenario_cell_.oracle()
                              .Judge(line, Question(limits, envelope))[envelope]
                              .clear_until.value_or(0);
      if (time <= monitor_.cycle) continue;
      Joints goal = After(start, family == Family::kNear ? time : time + settings_.lead);
      if (time > settings_.lead) {
        if (Joints later = After(start, time - settings_.lead); IsClear(later)) start = later;
      }
      return {start, goal};
    }
    return {};
  }

  const ScenarioSettings& scenario_;
  const GeneratorSettings& settings_;
  const MonitorSettings& monitor_;
  const ScenarioCell& scenario_cell_;
  double speed_;
  RandomStream& random_;
  Joints warnings_;
  Joints aims_;
  Joints velocity_;
};

void Vary(const MotionCase& motion, const Cell& cell, RandomStream& random, MotionPlan& plan) {
  const ScenarioSettings& scenario = motion.scenario;
  for (std::size_t index = 0; index < cell.joints.size(); ++index) {
    const Joint& joint = cell.joints[index];
    const double offset = DrawFrom(scenario.vary[index], random);
    for (Joints& q : plan.waypoints) {
      if (scenario.steps && scenario.steps->joint == static_cast<int>(index)) {
        q[index] = joint.lower + static_cast<double>(motion.number) * scenario.steps->step;
      }
      q[index] += offset;
      if (!joint.is_continuous) q[index] = std::clamp(q[index], joint.lower, joint.upper);
    }
  }
}

}  // namespace

RandomStream MotionCase::Random(Use use) const {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const char c : scenario.name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return {seed, hash + static_cast<std::uint64_t>(use), static_cast<std::uint64_t>(number)};
}

Spread SoftRange(const Joint& joint, const MonitorSettings& monitor) {
  const double margin = monitor.soft_limit * (joint.upper - joint.lower);
  return {joint.lower + margin, joint.upper - margin};
}

std::optional<MotionPlan> PlanMotion(const MotionCase& motion, const ScenarioCell& scenario_cell,
                                     const std::vector<Joints>& generated) {
  const ScenarioSettings& scenario = motion.scenario;
  RandomStream random = motion.Random(MotionCase::Use::kPlan);
  MotionPlan plan{scenario.waypoints, DrawFrom(scenario.speed, random), scenario.events};
  if (scenario.kind != ScenarioKind::kGenerated) {
    Vary(motion, scenario_cell.cell(), random, plan);
    return plan;
  }
  const GeneratorSettings& generator = scenario.generator;
  if (random.Next() < generator.dropout_share) {
    plan.events.push_back({.kind = ScenarioEvent::Kind::kDropout,
                           .at = random.Next() * generator.lead,
                           .duration = generator.dropout});
  }
  plan.waypoints =
      !generated.empty() ? generated : Generator(motion, scenario_cell, plan.speed, random).Run();
  return plan.waypoints.empty() ? std::nullopt : std::optional(plan);
}

}  // namespace nearmiss
