// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/pair_watch.h"

#include <algorithm>

#include "oracles/runtime/proximity.h"

namespace nearmiss::runtime {
namespace {

// Metres, taken off every distance so that rounding never loses an alarm.
constexpr double kWatchRounding = 1e-7;
// Of a pair's range. A distance is proven this far, so that it need not be measured again at once.
constexpr double kCreditSought = 2;
// Metres a second. Below it, a closing speed is rounding.
constexpr double kLeastClosingSpeed = 1e-9;

/// A gap between two capsules that some plane proves; nearly their distance.
double CapsuleGap(const CapsuleBound& a, const Eigen::Vector3d& center_b,
                  const Eigen::Vector3d& half_b, double radius_b) {
  const auto ratio = [](double over, double under) {
    return under > 0 ? std::clamp(over / under, -1.0, 1.0) : 0;
  };
  const Eigen::Vector3d w = center_b - a.center;
  const double aa = a.half.squaredNorm();
  const double ab = a.half.dot(half_b);
  const double bb = half_b.squaredNorm();
  const double wa = w.dot(a.half);
  const double wb = w.dot(half_b);
  const double t = ratio(ratio(wa * bb - wb * ab, aa * bb - ab * ab) * ab - wb, bb);
  const Eigen::Vector3d n = w + t * half_b - ratio(wa + t * ab, aa) * a.half;
  const double length = n.norm();
  const double gap = n.dot(w) - std::abs(n.dot(a.half)) - std::abs(n.dot(half_b));
  return (length > 0 ? gap / length : 0) - a.radius - radius_b;
}

}  // namespace

PairWatch::PairWatch(const Layout& layout, const Tracker& tracker)
    : layout_(layout),
      tracker_(tracker),
      states_(layout.watches.size()),
      neighbourhoods_(layout.movers.size()) {
  near_.reserve(states_.size());
  loose_.reserve(layout.parts.size());
  for (Neighbourhood& neighbourhood : neighbourhoods_) {
    neighbourhood.parts.reserve(layout.first_spare);
  }
  for (int part = 0; part < std::ssize(layout.parts); ++part) Remount(part);
}

void PairWatch::Remount(int index) {
  const Layout::Part& part = layout_.parts[index];
  const Tracker::Placement& placed = tracker_.placement(index);
  for (const int watch : part.watches) Configure(watch);
  std::erase(loose_, index);
  if (part.mover != kNone) {
    neighbourhoods_[part.mover].valid_until = -kInfinity;
  } else if (placed.present && !(part.is_hashed && placed.as_built)) {
    loose_.push_back(index);
  }
}

void PairWatch::Configure(int index) {
  const Layout::Watch& watch = layout_.watches[index];
  const Tracker::Placement& a = tracker_.placement(watch.a);
  const Tracker::Placement& b = tracker_.placement(watch.b);
  const MonitorSettings& settings = layout_.settings;
  State& state = states_[index] = {nullptr, -kInfinity, 0, 0, {}};
  const bool is_rigid = a.mount.frame == b.mount.frame && a.own_speed + b.own_speed == 0;
  if (!a.present || !b.present || is_rigid) return;
  state.is_zone = layout_.parts[watch.b].role == Layout::Role::kZone;
  if (!state.is_zone) {
    state.thresholds = settings.ThresholdsOf(watch.pair, ClassOf(a.robot, b.robot));
  } else if (std::ranges::count(settings.zones[watch.b - layout_.first_zone].robots, a.robot) > 0) {
    state.thresholds =
        &settings.classes[static_cast<std::size_t>(CheckClass::kArmToArm)].thresholds;
  }

  std::array frames = {a.mount.frame, b.mount.frame};
  while (frames[0] != frames[1]) {
    int& later = frames[frames[0] > frames[1] ? 0 : 1];
    later = layout_.mechanism.frames[later].parent;
  }
  state.top_frame = frames[0];
  state.travel_a = tracker_.TravelIndex(watch.a, layout_.depths[state.top_frame]);
  state.travel_b = tracker_.TravelIndex(watch.b, layout_.depths[state.top_frame]);

  if (watch.pair != kNone && (watch.deflection || (a.holder == kNone && b.holder == kNone))) {
    state.allowance = layout_.mechanism.allowances[watch.pair];
    return;
  }
  state.held_a = watch.a;
  state.held_b = watch.b;
  const Layout::Part& carrier_a = layout_.parts[a.holder == kNone ? watch.a : a.holder];
  const Layout::Part& carrier_b = layout_.parts[b.holder == kNone ? watch.b : b.holder];
  state.allowance =
      carrier_a.mover != kNone && carrier_b.mover != kNone
          ? layout_.Between(carrier_a.mover, carrier_b.mover)
          : Mechanism::Allowance{carrier_a.allowance.constant + carrier_b.allowance.constant,
                                 carrier_a.allowance.row_a, carrier_b.allowance.row_a};
}

PairWatch::Outlook PairWatch::OutlookOf(const State& state) const {
  const Tracker::Travel& a = tracker_.travel(state.travel_a);
  const Tracker::Travel& b = tracker_.travel(state.travel_b);
  double allowance = tracker_.Allowance(state.allowance) + a.noise + b.noise;
  if (state.held_a != kNone) {
    allowance += tracker_.placement(state.held_a).held_allowance +
                 tracker_.placement(state.held_b).held_allowance;
  }
  return {state.credit - a.odometer - b.odometer, allowance, a.speed + b.speed};
}

void PairWatch::Consider(int index, bool swept, double spare) {
  const State& state = states_[index];
  if (state.thresholds == nullptr) return;
  const Outlook outlook = OutlookOf(state);
  const double warn = state.thresholds->warn;
  const double range = outlook.allowance + warn +
                       std::max(warn, spare + outlook.speed * tracker_.horizons()[kMildHorizon]);
  if (outlook.lower > range) return;
  ++measured_;
  if (!Measure(index, outlook, range, swept, near_.emplace_back())) near_.pop_back();
}

void PairWatch::RefreshNeighbours(int mover, double spare) {
  const int part = layout_.movers[mover];
  const Tracker::Placement& placed = tracker_.placement(part);
  const Tracker::Travel& travel = tracker_.travel(tracker_.TravelIndex(part, 0));
  const Layout::Part& carrier = layout_.parts[placed.holder == kNone ? part : placed.holder];
  const double range = 2 * layout_.widest_warning + spare + layout_.widest_still_allowance +
                       tracker_.Allowance(carrier.allowance) + placed.held_allowance +
                       travel.noise + travel.speed * tracker_.horizons()[kMildHorizon];
  Neighbourhood& neighbourhood = neighbourhoods_[mover];
  if (travel.odometer + range <= neighbourhood.valid_until) return;
  const double reach = range + layout_.settings.hash_cell / 2;
  const CapsuleBound& bound = placed.bound_W;
  const Eigen::Vector3d half = bound.half.cwiseAbs().array() + bound.radius + reach;
  layout_.hash.Find({bound.center - half, bound.center + half}, neighbourhood.parts);
  neighbourhood.valid_until = travel.odometer + reach;
}

std::span<const Gauged> PairWatch::Refresh(bool swept, double spare) {
  near_.clear();
  measured_ = 0;
  for (const int watch : layout_.moving_watches) Consider(watch, swept, spare);
  for (int mover = 0; mover < std::ssize(neighbourhoods_); ++mover) {
    RefreshNeighbours(mover, spare);
    for (const int part : neighbourhoods_[mover].parts) {
      const int watch = layout_.still_watches[mover][part];
      if (watch != kNone && tracker_.placement(part).as_built) Consider(watch, swept, spare);
    }
  }
  for (const int part : loose_) {
    for (const int watch : layout_.parts[part].watches) Consider(watch, swept, spare);
  }
  return near_;
}

bool PairWatch::Measure(int index, const Outlook& outlook, double range, bool swept,
                        Gauged& gauged) {
  const Layout::Watch& watch = layout_.watches[index];
  State& state = states_[index];
  const Tracker::Placement& a = tracker_.placement(watch.a);
  const Tracker::Placement& b = tracker_.placement(watch.b);
  const double odometers =
      tracker_.travel(state.travel_a).odometer + tracker_.travel(state.travel_b).odometer;
  double lower = CapsuleGap(a.bound_W, b.bound_W.center, b.bound_W.half, b.bound_W.radius);
  if (lower <= range + kWatchRounding) {
    lower = kInfinity;
    gauged.ahead.fill(kInfinity);
    const double danger = state.thresholds->danger + outlook.allowance +
                          outlook.speed * tracker_.horizons()[kPauseHorizon];
    // Without a sweep, shapes further apart than the nearest matter only if they are in danger.
    const auto wanted = [&] {
      return kWatchRounding +
             (swept ? range : std::min(range, std::max(gauged.approach.distance, danger)));
    };
    const Eigen::Isometry3d X_AB = a.X_WB.inverse() * b.X_WB;
    for (const Convex& shape_b : tracker_.shapes(watch.b)) {
      const Eigen::Vector3d center = X_AB * shape_b.bound_F.center;
      const Eigen::Vector3d half = X_AB.linear() * shape_b.bound_F.half;
      for (const Convex& shape_a : tracker_.shapes(watch.a)) {
        const double enough = std::max(wanted(), std::min(kCreditSought * range, lower));
        double gap = (center - shape_a.bound_F.center).norm() - shape_a.bound_F.ball_radius -
                     shape_b.bound_F.ball_radius;
        if (gap <= enough) gap = CapsuleGap(shape_a.bound_F, center, half, shape_b.bound_F.radius);
        if (gap <= wanted()) {
          const Proximity found = FindProximity(
              shape_a, shape_b, shape_a.X_FG.inverse() * X_AB * shape_b.X_FG, {enough});
          gap = found.distance;
          if (gap <= wanted()) {
            const Eigen::Isometry3d X_WG = a.X_WB * shape_a.X_FG;
            Record(index, outlook, shape_a, shape_b,
                   {watch.a, watch.b, watch.pair, ClassOf(a.robot, b.robot), gap - kWatchRounding,
                    outlook.allowance, 0, 0, X_WG * found.p_A, X_WG * found.p_B,
                    X_WG.linear() * found.normal},
                   swept, gauged);
          }
        }
        lower = std::min(lower, gap);
      }
    }
  }
  state.credit = lower - kWatchRounding + odometers;
  if (gauged.approach.body_a == kNone) return false;
  gauged.thresholds = state.thresholds;
  gauged.approach.inflation = gauged.approach.WorstCase() - gauged.ahead[kPauseHorizon];
  gauged.approach.closing_speed = ClosingSpeed(gauged.approach);
  return true;
}

void PairWatch::Record(int index, const Outlook& outlook, const Convex& a, const Convex& b,
                       const Approach& found, bool swept, Gauged& gauged) const {
  if (found.distance < gauged.approach.distance) gauged.approach = found;
  for (std::size_t k = 0; k < gauged.ahead.size(); ++k) {
    double least = found.distance - outlook.speed * tracker_.horizons()[k];
    if (swept && least < found.distance && tracker_.sees_ahead()) {
      least = std::max(least, GapAhead(index, a, b, found, k));
    }
    least -= outlook.allowance;
    gauged.ahead[k] = std::min(gauged.ahead[k], least);
    if (k == kPauseHorizon && least <= states_[index].thresholds->danger) {
      gauged.closing |= ClosingSpeed(found) > kLeastClosingSpeed;
    }
  }
}

/// A plane that separates the shapes now and at the horizon separates the volumes that they sweep,
/// but for how far their points' paths bow from straight lines. It is fixed in the frame above
/// both, or else turns with the larger shape: the root of a boom that backs away stays behind a
/// fixed one.
double PairWatch::GapAhead(int index, const Convex& a, const Convex& b, const Approach& now,
                           std::size_t horizon) const {
  const Layout::Watch& watch = layout_.watches[index];
  const State& state = states_[index];
  const double seconds = tracker_.horizons()[horizon];
  const auto extent = [&](int part, const Convex& shape, const Eigen::Vector3d& along) {
    const Tracker::Placement& placed = tracker_.placement(part);
    const Eigen::Isometry3d X_WF = tracker_.PoseAt(placed.mount.frame, horizon);
    const Eigen::Vector3d along_F = X_WF.linear().transpose() * along;
    const Eigen::Vector3d along_B = placed.mount.X_FB.linear().transpose() * along_F;
    const Eigen::Vector3d along_G = shape.X_FG.linear().transpose() * along_B;
    return along.dot(X_WF.translation()) + along_F.dot(placed.mount.X_FB.translation()) +
           along_B.dot(shape.X_FG.translation()) + along_G.dot(shape.Support(along_G)) +
           shape.radius + placed.own_speed * seconds;
  };
  const auto gap_in = [&](int frame) {
    const Eigen::Vector3d normal = tracker_.PoseAt(frame, horizon).linear() *
                                   (tracker_.Pose(frame).linear().transpose() * now.n_W);
    return std::min(now.distance,
                    -extent(watch.a, a, normal) - extent(watch.b, b, -normal) - kWatchRounding);
  };
  const auto bow = [&](double spin, double speed) {
    const double turn = spin * seconds;
    return turn * (1 + turn) * speed * seconds / 4;
  };
  const Tracker::Travel& of_a = tracker_.travel(state.travel_a);
  const Tracker::Travel& of_b = tracker_.travel(state.travel_b);
  const double fixed =
      gap_in(state.top_frame) - bow(of_a.spin, of_a.speed) - bow(of_b.spin, of_b.speed);

  const bool a_is_larger = a.bound_F.ball_radius > b.bound_F.ball_radius;
  const double larger_spin = (a_is_larger ? of_a : of_b).spin;
  if (larger_spin == 0) return fixed;
  // Seen from the larger shape, its joints swing the smaller one, which is this much further out.
  const double speed = of_a.speed + of_b.speed;
  const double overhang =
      std::abs(now.distance) + 2 * (a_is_larger ? b : a).bound_F.ball_radius + speed * seconds;
  const int frame = tracker_.placement(a_is_larger ? watch.a : watch.b).mount.frame;
  return std::max(fixed,
                  gap_in(frame) - bow(of_a.spin + of_b.spin, speed + larger_spin * overhang));
}

double PairWatch::ClosingSpeed(const Approach& approach) const {
  const auto speed_of = [&](int part, const Eigen::Vector3d& p_W, const Eigen::Vector3d& along) {
    const Tracker::Placement& placed = tracker_.placement(part);
    double speed = placed.own_speed;
    tracker_.ForEachJoint(placed.mount.frame, p_W,
                          [&](int joint, const Eigen::Vector3d&, const Eigen::Vector3d& shift) {
                            speed += tracker_.velocity()[joint] * along.dot(shift);
                          });
    return speed;
  };
  // One point for both, so that the joints above both cancel.
  const Eigen::Vector3d p_W = (approach.p_WA + approach.p_WB) / 2;
  return speed_of(approach.body_a, p_W, approach.n_W) +
         speed_of(approach.body_b, p_W, -approach.n_W);
}

}  // namespace nearmiss::runtime
