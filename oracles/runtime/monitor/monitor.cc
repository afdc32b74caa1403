// SPDX-License-Identifier: MIT
#include "oracles/runtime/monitor/monitor.h"

#include <algorithm>
#include <stdexcept>

#include "oracles/runtime/monitor/double_buffer.h"
#include "oracles/runtime/monitor/guidance.h"

namespace nearmiss::runtime {
namespace {

// Metres. Margins are followed this far beyond twice the hysteresis, so that a filtered one always
// gets past it.
constexpr double kMarginHeadroom = 1e-3;

Snapshot EmptySnapshot(const Layout& layout) {
  Snapshot snapshot;
  snapshot.q.resize(layout.joints.size());
  snapshot.velocity.resize(layout.joints.size());
  snapshot.changes.reserve(layout.parts.size());
  return snapshot;
}

constexpr std::size_t HorizonOf(Level level) {
  if (level == Level::kStop) return kStopHorizon;
  return level == Level::kPause ? kPauseHorizon : kMildHorizon;
}

double MarginOf(const Gauged& gauged, Level level) {
  return gauged.ahead[HorizonOf(level)] - gauged.thresholds->Of(level);
}

/// One level's state. Its margin is how far the nearest pair is from the level's threshold.
struct LevelState {
  bool raised = false;
  double filtered_margin = kInfinity;
  Approach approach;
};

}  // namespace

class Monitor::Impl {
 public:
  explicit Impl(std::shared_ptr<const Layout> shared)
      : layout(std::move(shared)),
        input(EmptySnapshot(*layout), EmptySnapshot(*layout)),
        tracker(*layout),
        watch(*layout, tracker),
        guidance(*layout, tracker),
        zone_owners(layout->settings.zones.size(), kNone),
        spare(2 * layout->settings.hysteresis + kMarginHeadroom),
        settings_(layout->settings),
        snapshot_(EmptySnapshot(*layout)),
        history_(settings_.history) {
    near.reserve(layout->watches.size());
    event_.q.resize(layout->joints.size());
    event_.distances.reserve(history_.size());
    response_.distance = 2 * layout->widest_warning;
  }

  const Response& Cycle(double now) {
    input.Read(snapshot_);
    const Level before = response_.level;
    const double age = now - snapshot_.time;
    const double oldest = settings_.stale_cycles * settings_.cycle;
    const bool has_input = snapshot_.time != -kInfinity;
    response_.level = Level::kClear;
    response_.alarm = Alarm::kNoAlarm;
    response_.singular_robot = response_.limited_joint = kNone;
    response_.event = nullptr;
    if (has_input && std::isfinite(age) && tracker.Accepts(snapshot_)) {
      // Beyond `oldest` the arms are already braking.
      Judge(settings_.staleness ? std::clamp(age, 0.0, oldest) : 0);
    } else if (has_input) {
      Raise(Level::kStop, Alarm::kInvalid);
    }
    // A time far ahead of the clock would otherwise stay fresh.
    const bool is_stale = !has_input || (settings_.staleness && std::abs(age) > oldest);
    if (is_stale) Raise(Level::kPause, Alarm::kStale);
    if (latched != Alarm::kNoAlarm) Raise(Level::kStop, latched);
    if (response_.level == Level::kStop && !settings_.alarm_only) latched = response_.alarm;
    Command(is_stale);
    if (response_.level != before) Announce(now, before);
    return response_;
  }

  void Reset() {
    if (latched == Alarm::kNoAlarm) return;
    latched = Alarm::kNoAlarm;
    parking = escaping_ = true;
    StateOf(Level::kStop).raised = false;
  }

  /// Backing away at speed would itself inflate the pair into a stop, unless the sweep is used.
  [[nodiscard]] bool Sweeps() const { return settings_.inflation == Inflation::kSwept || backing_; }

  const std::shared_ptr<const Layout> layout;
  DoubleBuffer<Snapshot> input;
  Tracker tracker;
  PairWatch watch;
  Guidance guidance;
  std::vector<int> zone_owners;
  std::vector<const Gauged*> near;  ///< The pairs in range, and the zones of other robots.
  const double spare;
  Alarm latched = Alarm::kNoAlarm;
  bool parking = false;
  bool has_judged = false;

 private:
  LevelState& StateOf(Level level) { return level_states_[static_cast<std::size_t>(level)]; }

  [[nodiscard]] int ZoneOf(const Approach& approach) const {
    return std::max(approach.body_b - static_cast<int>(layout->first_zone), kNone);
  }

  void Raise(Level level, Alarm alarm) {
    if (level <= response_.level) return;
    response_.level = level;
    response_.alarm = alarm;
  }

  /// Falls at once, so that it never delays a stop.
  [[nodiscard]] double Filter(double last, double value) const {
    if (value <= last) return value;
    const double share = settings_.cycle / (settings_.cycle + settings_.filter_time);
    return last + std::min(share * (value - last), settings_.filter_rate * settings_.cycle);
  }

  void Judge(double age) {
    for (const int part : tracker.Update(snapshot_, age)) watch.Remount(part);
    const std::span<const Gauged> gauged = watch.Refresh(Sweeps(), spare);
    has_judged = true;
    for (int zone = 0; zone < std::ssize(zone_owners); ++zone) AwardZone(zone, gauged);
    near.clear();
    response_.nearest = {};
    response_.measured_pairs = watch.measured();
    for (const Gauged& item : gauged) {
      const int zone = ZoneOf(item.approach);
      if (zone == kNone && item.approach.WorstCase() < response_.nearest.WorstCase()) {
        response_.nearest = item.approach;
      }
      if (zone == kNone || (zone_owners[zone] != kNone && zone_owners[zone] != RobotOf(item))) {
        near.push_back(&item);
      }
    }
    const double distance = std::min(response_.nearest.WorstCase(), 2 * layout->widest_warning);
    history_[cycles_++ % history_.size()] = distance;
    response_.distance = Filter(response_.distance, distance);

    for (const Level level : kRaisedLevels) UpdateGrade(level);
    backing_ = StateOf(Level::kSlow).raised && (backing_ || StateOf(Level::kPause).raised);
    WatchJoints();
  }

  [[nodiscard]] int RobotOf(const Gauged& item) const {
    return tracker.placement(item.approach.body_a).robot;
  }

  /// A robot claims a free zone at its warning distance, and keeps it until it is clear again.
  void AwardZone(int zone, std::span<const Gauged> gauged) {
    int claimant = kNone;
    double least = 0;
    for (const Gauged& item : gauged) {
      if (ZoneOf(item.approach) != zone) continue;
      const double margin = MarginOf(item, Level::kWarn);
      if (RobotOf(item) == zone_owners[zone] && margin <= settings_.hysteresis) return;
      if (margin > least) continue;
      least = margin;
      claimant = RobotOf(item);
    }
    zone_owners[zone] = claimant;
  }

  void UpdateGrade(Level level) {
    LevelState& level_state = StateOf(level);
    double least = spare;
    double least_trigger = kInfinity;
    for (const Gauged* item : near) {
      if (level == Level::kStop && ZoneOf(item->approach) != kNone) continue;
      const double margin = MarginOf(*item, level);
      least = std::min(least, margin);
      const bool needs_closing =
          level == Level::kPause ? !escaping_ : level == Level::kStop && escaping_;
      if (margin > 0 || margin >= least_trigger || (needs_closing && !item->closing)) continue;
      least_trigger = margin;
      level_state.approach = item->approach;
    }
    level_state.filtered_margin = Filter(level_state.filtered_margin, least);
    const bool is_clear = level_state.filtered_margin > settings_.hysteresis;
    level_state.raised = least_trigger <= 0 || (level_state.raised && !is_clear);
    if (level == Level::kStop && is_clear) escaping_ = false;
    if (level_state.raised)
      Raise(level, ZoneOf(level_state.approach) == kNone ? Alarm::kProximity : Alarm::kZone);
  }

  void WatchJoints() {
    response_.singular_robot = guidance.SingularRobot();
    if (response_.singular_robot != kNone) Raise(Level::kWarn, Alarm::kSingularity);
    for (std::size_t j = 0; j < snapshot_.q.size(); ++j) {
      const double value = snapshot_.q[j];
      const double velocity = snapshot_.velocity[j];
      if (!guidance.OverrunsLimit(j, value + velocity * tracker.horizons()[kMildHorizon],
                                  velocity)) {
        continue;
      }
      response_.limited_joint = static_cast<int>(j);
      Raise(guidance.OverrunsLimit(j, value, velocity) ? Level::kPause : Level::kSlow,
            Alarm::kJointLimit);
    }
  }

  void Command(bool is_stale) {
    const Level level = response_.level;
    const bool is_slow = level == Level::kSlow || parking || response_.singular_robot != kNone;
    response_.speed_scale = is_slow ? settings_.slow_speed : 1;
    if (level >= Level::kPause) response_.speed_scale = 0;
    response_.backs_away = backing_ && level != Level::kStop && settings_.retreat_speed > 0 &&
                           !is_stale && !settings_.alarm_only;
    if (settings_.alarm_only) response_.speed_scale = 1;
  }

  void Announce(double now, Level before) {
    const bool is_of_pair = response_.alarm == Alarm::kProximity || response_.alarm == Alarm::kZone;
    event_.time = now;
    event_.from = before;
    event_.to = response_.level;
    event_.alarm = response_.alarm;
    event_.approach = is_of_pair ? StateOf(response_.level).approach : response_.nearest;
    std::ranges::copy(snapshot_.q, event_.q.begin());
    event_.phase = snapshot_.phase;
    event_.distances.clear();
    for (std::size_t cycle = cycles_ - std::min(cycles_, history_.size()); cycle < cycles_;
         ++cycle) {
      event_.distances.push_back(history_[cycle % history_.size()]);
    }
    response_.event = &event_;
  }

  const MonitorSettings& settings_;
  Snapshot snapshot_;
  std::array<LevelState, kLevelNames.size()> level_states_;
  bool backing_ = false;   ///< From a pause until the slowing distance is cleared.
  bool escaping_ = false;  ///< From a reset until the stop distance is cleared.
  std::vector<double> history_;
  std::size_t cycles_ = 0;
  Response response_;
  Event event_;
};

Monitor::Monitor(const Cell& cell, const MonitorSettings& settings)
    : impl_(std::make_unique<Impl>(std::make_shared<Layout>(cell, settings))) {}
Monitor::Monitor(const Monitor& other) : impl_(std::make_unique<Impl>(other.impl_->layout)) {}
Monitor::~Monitor() = default;

Snapshot Monitor::MakeSnapshot() const { return EmptySnapshot(*impl_->layout); }

int Monitor::SpareObstacle(int i) const {
  if (i < 0 || i >= impl_->layout->settings.max_obstacles) {
    throw std::invalid_argument("there is no such spare obstacle; raise max_obstacles");
  }
  return static_cast<int>(impl_->layout->first_spare) + i;
}

void Monitor::Publish(const Snapshot& snapshot) {
  const Layout& layout = *impl_->layout;
  if (snapshot.q.size() != layout.joints.size() || snapshot.velocity.size() != snapshot.q.size() ||
      snapshot.changes.size() > layout.parts.size()) {
    throw std::invalid_argument("a snapshot needs one value and one velocity for each joint");
  }
  impl_->input.Write(snapshot);
}

const Response& Monitor::Cycle(double now) { return impl_->Cycle(now); }
void Monitor::Reset() { impl_->Reset(); }
void Monitor::Parked() { impl_->parking = false; }
int Monitor::ZoneOwner(int zone) const { return impl_->zone_owners.at(zone); }

Approach Monitor::Nearest() {
  Approach nearest;
  if (!impl_->has_judged) return nearest;
  impl_->watch.ForEachWithin(
      impl_->Sweeps(), [&](const Thresholds&, double) { return nearest.WorstCase(); },
      [&](const Gauged& gauged, double) {
        if (gauged.approach.WorstCase() < nearest.WorstCase()) nearest = gauged.approach;
      });
  return nearest;
}

bool Monitor::IsImminent(double threshold) {
  if (!impl_->has_judged) return true;
  bool imminent = false;
  const double horizon = impl_->tracker.horizons()[kPauseHorizon];
  impl_->watch.ForEachWithin(
      impl_->Sweeps(), [&](const Thresholds&, double speed) { return threshold + speed * horizon; },
      [&](const Gauged& gauged, double) { imminent |= gauged.ahead[kPauseHorizon] <= threshold; });
  return imminent;
}

std::size_t Monitor::AtRisk(double horizon, std::span<Risk> risks) {
  std::size_t count = 0;
  if (!impl_->has_judged) return count;
  impl_->watch.ForEachWithin(
      impl_->Sweeps(),
      [&](const Thresholds& thresholds, double speed) {
        return thresholds.danger + speed * horizon;
      },
      [&](const Gauged& gauged, double speed) {
        const double gap = gauged.approach.WorstCase() - gauged.thresholds->danger;
        const auto time_at = [&](double rate) {
          if (gap <= 0) return 0.0;
          return rate > 0 ? gap / rate : kInfinity;
        };
        const Risk risk{gauged.approach, time_at(speed), time_at(gauged.approach.closing_speed)};
        std::size_t place = std::min(count++, risks.size());
        for (; place > 0 && risks[place - 1].soonest > risk.soonest; --place) {
          if (place < risks.size()) risks[place] = risks[place - 1];
        }
        if (place < risks.size()) risks[place] = risk;
      });
  return count;
}

bool Monitor::Retreat(std::span<double> velocity) {
  if (velocity.size() != impl_->layout->joints.size()) {
    throw std::invalid_argument("a retreat needs one velocity for each joint");
  }
  return impl_->guidance.Retreat(impl_->near, impl_->spare, velocity);
}

}  // namespace nearmiss::runtime
