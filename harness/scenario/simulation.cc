#include "harness/scenario/simulation.h"

#include <algorithm>
#include <cmath>

#include "base/stable_sort.h"
#include "base/stopwatch.h"
#include "base/supervision.h"
#include "harness/scenario/controller.h"
#include "harness/scenario/free_payloads.h"

namespace nearmiss {
namespace {

// Of a cycle. Times this close are the same, rounded differently.
constexpr double kSameInstant = 1e-6;
// Seconds over which a free payload's velocity is taken.
constexpr double kVelocityWindow = 1e-5;

class Simulation final : public Controller::World {
 public:
  Simulation(const MotionCase& motion, const MotionPlan& plan, const ScenarioCell& scenario_cell,
             TestedMonitor* monitor, Replanner* replanner)
      : motion_(motion),
        scenario_(motion.scenario),
        plan_(plan),
        cell_(scenario_cell.cell()),
        cycle_(motion.settings.monitor.cycle),
        passive_(PassiveJoints(cell_)),
        scenario_cell_(scenario_cell),
        monitor_(monitor),
        described_replanner_(replanner),
        q_(plan.waypoints.empty()
               ? std::vector(scenario_.path.Knot(0).begin(), scenario_.path.Knot(0).end())
               : plan.waypoints.front()),
        payloads_(cell_, scenario_, plan.speed, q_),
        controller_(motion, cell_, plan.speed, q_, *this),
        pending_(plan.events),
        noise_(motion.Random(MotionCase::Use::kNoise)),
        replanning_(motion.Random(MotionCase::Use::kReplanning)) {}

  Simulated Run() {
    result_.clock = {scenario_.time_offset, IsRecording() ? plan_.speed : 1};
    BeginSegment();
    if (IsRecording()) controller_.Follow(Route(scenario_.path, plan_.speed, Drives()));
    if (monitor_ != nullptr) monitor_->Begin();
    // An answer takes effect this many whole cycles, and then this many seconds, after its cycle.
    const auto delay = static_cast<std::size_t>(Drives().reaction / cycle_ + kSameInstant);
    const double lag = Drives().reaction - static_cast<double>(delay) * cycle_;
    pending_answers_.resize(delay + 1);
    for (std::int64_t count = 0;; ++count) {
      ThrowIfCancelled();
      Direct();
      pending_answers_.push_back(Ask());
      if (!result_.failure.empty() || (count > 0 && IsOver())) break;
      if (lag > kSameInstant * cycle_) Move(now_ + lag);
      pending_answers_.pop_front();
      Move(static_cast<double>(count + 1) * cycle_);
    }
    MotionCounts& counts = result_.figures.counts;
    counts.reached_goal = !result_.reset_time && controller_.HasArrived() && IsLastWaypoint();
    // A monitor may rightly hold the arms for as long as a payload drifts by.
    counts.cut_short = now_ >= scenario_.duration && IsUnderWay() &&
                       (monitor_ == nullptr || !payloads_.HasDrift() || IsStillBraking());
    counts.skipped_events = std::ranges::any_of(pending_, [](const ScenarioEvent& event) {
      return event.kind != ScenarioEvent::Kind::kPhase || event.judged;
    });
    return std::move(result_);
  }

  void SetPassive(std::vector<double>& q) const override {
    for (std::size_t j = 0; j < q.size(); ++j) {
      if (passive_[j]) q[j] = q_[j];
    }
  }

  bool IsFree(const Route::Points& points) override {
    return Planner().IsFree(scenario_cell_, points);
  }

  Route::Points Plan(const std::vector<double>& start, const std::vector<double>& goal) override {
    const Replan replan = Planner().Plan(scenario_cell_, start, goal, replanning_);
    ScenarioRecord& figures = result_.figures;
    MotionCounts& counts = figures.counts;
    const bool is_verified = replan.result == Replan::Result::kVerified;
    ++(replan.result == Replan::Result::kImpossible ? counts.replans_impossible : counts.replans);
    counts.replans_solved += is_verified;
    counts.replans_in_time +=
        is_verified && replan.seconds <= motion_.settings.limits.replan_deadline;
    counts.replans_refused += replan.result == Replan::Result::kRefused;
    counts.replan_ns += std::llround(1e9 * replan.seconds);
    figures.worst_replan_time = std::max(figures.worst_replan_time, replan.seconds);
    Note(std::array{"a new path is planned, and verified", "the oracle refuses the new path",
                    "no new path is found", "no replan: the start or the goal is not clear"}
             .at(static_cast<std::size_t>(replan.result)));
    if (is_verified && !result_.detour_time) result_.detour_time = now_;
    return is_verified ? replan.points : Route::Points();
  }

  void Note(std::string text) override {
    result_.events.push_back({.time = now_, .note = std::move(text), .phase = phase_});
  }

 private:
  [[nodiscard]] const DriveSettings& Drives() const { return scenario_.drive; }
  [[nodiscard]] bool IsLastWaypoint() const { return waypoint_ + 1 >= std::ssize(plan_.waypoints); }
  [[nodiscard]] bool IsBlind() const { return now_ < blind_until_; }

  [[nodiscard]] bool IsRecording() const { return plan_.waypoints.empty(); }

  /// Whether a free payload is still to move by itself.
  [[nodiscard]] bool Drifts() const { return payloads_.HasDrift() || payloads_.HasRowsLeft(now_); }

  [[nodiscard]] bool IsAtRest() const {
    return std::ranges::all_of(controller_.velocity(), [](double speed) { return speed == 0; });
  }

  [[nodiscard]] bool IsStillBraking() const { return controller_.IsStopping() && !IsAtRest(); }

  [[nodiscard]] bool IsUnderWay() const {
    return payloads_.HasRowsLeft(now_) || (!controller_.IsIdle() && !controller_.IsLocked());
  }

  [[nodiscard]] bool IsOver() const {
    // An overrun is cut short, but the brakes get time to show what they can do.
    if (now_ >= scenario_.duration + scenario_.patience) return true;
    if (now_ >= scenario_.duration) {
      return IsAtRest() ||
             (pending_answers_.back().level < Level::kPause && !controller_.IsStopping());
    }
    if (Drifts() || NextEvent(now_, kInfinity)) return false;
    if (controller_.IsLocked()) return !scenario_.reset_after || result_.reset_time;
    return controller_.IsIdle() &&
           (!controller_.HasArrived() || IsLastWaypoint() || result_.reset_time);
  }

  Replanner& Planner() {
    if (scenario_cell_.changes().empty()) return *described_replanner_;
    if (!changed_replanner_) changed_replanner_.emplace(scenario_cell_, motion_.settings);
    return *changed_replanner_;
  }

  void BeginSegment() {
    // Two events at one instant leave no segment between them.
    if (!result_.segments.empty() && result_.segments.back().path.times.size() == 1) {
      result_.segments.pop_back();
    }
    result_.segments.push_back({scenario_cell_, {}});
    result_.segments.back().path.Add(now_, q_);
    changed_replanner_.reset();
  }

  void Fire(std::size_t index) {
    const ScenarioEvent event = pending_[index];
    pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(index));
    if (event.kind == ScenarioEvent::Kind::kPhase) phase_ = event.phase;
    if (event.kind == ScenarioEvent::Kind::kDropout) {
      blind_until_ = std::max(blind_until_, now_ + event.duration - kSameInstant * cycle_);
    }
    Note(DescribeEvent(event, cell_));
    if (!scenario_cell_.Apply(event, q_)) return;
    payloads_.Notice(event, now_, q_);
    BeginSegment();
  }

  /// When a pending event happens, as far as is known after the step that began at `step_start`;
  /// infinity if it waits for the arms. What the arms of a recording do, they do at their place in
  /// the file, however late the monitor has made them. All else happens on time.
  [[nodiscard]] double DueTime(std::size_t index, double step_start) const {
    using Kind = ScenarioEvent::Kind;
    const ScenarioEvent& event = pending_[index];
    if (event.waypoint != kNone) return kInfinity;
    if (!IsRecording()) return event.at;
    const auto comes_first = [&](const ScenarioEvent& other) { return other.body == event.body; };
    if (event.body != kNone && std::ranges::any_of(std::span(pending_).first(index), comes_first)) {
      return kInfinity;
    }
    const bool is_of_arms =
        event.kind == Kind::kGrasp || event.kind == Kind::kRelease || event.kind == Kind::kPhase;
    if (!is_of_arms || event.at > scenario_.path.times.back()) return event.at / plan_.speed;
    return step_start + controller_.recorded().TimeOf(event.at).value_or(kInfinity);
  }

  /// The index of the pending event that is due first, if that is before `end`.
  [[nodiscard]] std::optional<std::size_t> NextEvent(double step_start, double end) const {
    std::optional<std::size_t> next;
    for (std::size_t i = 0; i < pending_.size(); ++i) {
      const double time = DueTime(i, step_start);
      if (time >= end) continue;
      end = time;
      next = i;
    }
    return next;
  }

  /// The events, the next leg, and the operator.
  void Direct() {
    const bool has_arrived = controller_.HasArrived() && !result_.reset_time;
    for (std::size_t i = 0; i < pending_.size();) {
      const bool is_due = pending_[i].waypoint == kNone
                              ? DueTime(i, now_) <= now_ + kSameInstant * cycle_
                              : has_arrived && pending_[i].waypoint == waypoint_;
      if (is_due) {
        Fire(i);
      } else {
        ++i;
      }
    }
    if (has_arrived && !IsLastWaypoint()) {
      Route::Points leg = {q_, plan_.waypoints[++waypoint_]};
      SetPassive(leg.back());
      controller_.Follow(Route(leg, plan_.speed, Drives()));
    }
    if (!controller_.IsLocked()) {
      locked_at_ = now_;
    } else if (!result_.reset_time &&
               now_ - locked_at_ >= scenario_.reset_after.value_or(kInfinity)) {
      Note("the operator resets the stop");
      result_.reset_time = now_;
      monitor_->Reset();
      controller_.Reset(motion_.settings.park);
      std::ranges::fill(pending_answers_, MonitorAnswer{Level::kPause});
    }
    if (result_.reset_time && controller_.HasArrived() && result_.figures.counts.parked == 0) {
      Note("the arms are parked");
      result_.figures.counts.parked = 1;
      monitor_->Parked();
    }
  }

  void Sense() {
    snapshot_.time = now_;
    snapshot_.q = q_;
    snapshot_.velocity = controller_.velocity();
    snapshot_.changes = scenario_cell_.changes();
    std::vector<double> later = q_;
    payloads_.Place(now_ + kVelocityWindow, later);
    for (std::size_t j = 0; j < q_.size(); ++j) {
      if (passive_[j]) {
        snapshot_.velocity[j] = (later[j] - q_[j]) / kVelocityWindow;
      } else if (Drives().noise > 0) {
        snapshot_.q[j] += Drives().noise * (2 * noise_.Next() - 1);
      }
    }
  }

  MonitorAnswer Ask() {
    if (monitor_ == nullptr) return {};
    if (!IsBlind() || snapshot_.q.empty()) Sense();
    const Stopwatch clock;
    MonitorAnswer answer = monitor_->Cycle(now_, snapshot_);
    const double seconds = clock.Seconds();
    ScenarioRecord& figures = result_.figures;
    ++figures.counts.cycles;
    figures.counts.cycle_ns += std::llround(1e9 * seconds);
    figures.worst_cycle_time = std::max(figures.worst_cycle_time, seconds);
    result_.failure = answer.failure;
    if (!answer.failure.empty()) return answer;
    if (answer.level != (result_.cycles.empty() ? Level::kClear : result_.cycles.back().level)) {
      result_.events.push_back(EventOf(answer));
    }
    result_.cycles.push_back(
        {now_, answer.level, answer.distance, answer.is_incidental, IsBlind()});
    return motion_.settings.monitor.alarm_only ? MonitorAnswer() : answer;
  }

  [[nodiscard]] MotionEvent EventOf(const MonitorAnswer& answer) const {
    MotionEvent event{.time = now_, .level = answer.level, .phase = phase_, .q = snapshot_.q};
    if (std::isfinite(answer.distance)) event.distance = answer.distance;
    if (answer.event == nullptr) return event;
    const runtime::Approach& approach = answer.event->approach;
    event.alarm = NameOf(answer.event->alarm);
    event.distances = answer.event->distances;
    event.distance.reset();
    if (approach.body_a == kNone) return event;
    event.check_class = kCheckClassNames[static_cast<std::size_t>(approach.check_class)];
    event.pair = approach.pair;
    event.distance = approach.WorstCase();
    event.point = {approach.p_WA.x(), approach.p_WA.y(), approach.p_WA.z()};
    return event;
  }

  /// Takes one step of the controller, and each event in it at its own time.
  void Move(double to) {
    const double from = now_;
    const JointPath went = controller_.Step(to - from, pending_answers_, IsBlind() || Drifts());
    JointPath arms;
    arms.Add(from, q_);
    for (std::size_t knot = 0; knot + 1 < went.times.size(); ++knot) {
      const double time = from + went.times[knot];
      if (time > arms.times.back() && time < to) arms.Add(time, went.Knot(knot));
    }
    arms.Add(to, went.Last());
    const double instant = kSameInstant * cycle_;
    while (const std::optional<std::size_t> index = NextEvent(from, to + instant)) {
      const double time = DueTime(*index, from);
      Record(arms, time > to - instant ? to : time);
      Fire(*index);
    }
    Record(arms, to);
  }

  /// Adds the motion up to `end` to the last segment.
  void Record(const JointPath& arms, double end) {
    std::vector<double> times = arms.times;
    times.push_back(end);
    payloads_.AddKnots(now_, end, times);
    std::ranges::sort(times);
    for (const double time : times) {
      if (time <= now_ || time > end) continue;
      now_ = time;
      arms.At(now_, q_);
      payloads_.Place(now_, q_);
      result_.segments.back().path.Add(now_, q_);
    }
  }

  const MotionCase& motion_;
  const ScenarioSettings& scenario_;
  const MotionPlan& plan_;
  const Cell& cell_;  ///< As described.
  const double cycle_;
  const std::vector<bool> passive_;
  ScenarioCell scenario_cell_;
  TestedMonitor* monitor_;
  Replanner* described_replanner_;
  std::optional<Replanner> changed_replanner_;

  double now_ = 0;
  std::vector<double> q_;
  FreePayloads payloads_;
  Controller controller_;
  std::vector<ScenarioEvent> pending_;
  int waypoint_ = 0;  ///< The one that it is at, or heading for.
  std::string phase_;
  double blind_until_ = 0;
  double locked_at_ = 0;
  runtime::Snapshot snapshot_;
  std::deque<MonitorAnswer> pending_answers_;
  RandomStream noise_;
  RandomStream replanning_;
  Simulated result_;
};

}  // namespace

const MotionSegment& Simulated::At(double time) const {
  std::size_t index = segments.size() - 1;
  while (index > 0 && segments[index].path.times.front() > time) --index;
  const bool has_just_left = index > 0 && segments[index].path.times.front() == time &&
                             !segments[index].scenario_cell.is_judged();
  return segments[has_just_left ? index - 1 : index];
}

Simulated Simulate(const MotionCase& motion, const MotionPlan& plan,
                   const ScenarioCell& scenario_cell, TestedMonitor* monitor,
                   Replanner* replanner) {
  return Simulation(motion, plan, scenario_cell, monitor, replanner).Run();
}

Simulated FollowTrajectory(const ScenarioSettings& scenario, ScenarioCell scenario_cell) {
  const JointPath& whole = scenario.path;
  std::vector<ScenarioEvent> events = scenario.events;
  StableSort(events, {}, &ScenarioEvent::at);
  Simulated result{{scenario.time_offset, 1}};
  std::vector<double> q(whole.Knot(0).begin(), whole.Knot(0).end());
  FreePayloads payloads(scenario_cell.cell(), scenario, 1, q);
  std::vector<Bezier> bends(q.size());
  double from = 0;
  const auto add_segment = [&](double to) {
    result.segments.push_back({scenario_cell, {}});
    JointPath& path = result.segments.back().path;
    path.Add(from, q);
    for (std::size_t knot = whole.KnotBefore(from) + 1; from < to; ++knot) {
      const double start = std::exchange(from, std::min(whole.times[knot], to));
      whole.At(from, q);
      payloads.Place(from, q);
      for (std::size_t j = 0; j < q.size(); ++j) bends[j] = whole.BendBetween(start, from, j);
      payloads.Straighten(std::midpoint(start, from), bends);
      path.Add(from, q, bends);
    }
  };
  std::string phase;
  for (const ScenarioEvent& event : events) {
    if (event.kind == ScenarioEvent::Kind::kPhase) phase = event.phase;
    if (event.at > from) add_segment(event.at);
    result.events.push_back(
        {.time = event.at, .note = DescribeEvent(event, scenario_cell.cell()), .phase = phase});
    if (scenario_cell.Apply(event, q)) payloads.Notice(event, from, q);
  }
  add_segment(whole.times.back());
  return result;
}

}  // namespace nearmiss
